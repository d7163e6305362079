package junit

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
)

// OtherFormatError marks a test report that is not JUnit XML. Leaving it out could hide failed tests.
type OtherFormatError struct {
	// Root is the name of the root element.
	Root string
	// listed says that tests holds the report's tests. We read them only from formats that come beside JUnit XML.
	tests  []listedTest
	listed bool
}

// listedTest is a test. If method is "", it stands for any test of the class.
type listedTest struct {
	class, method string
	failed        bool
}

func (e *OtherFormatError) Error() string {
	return "it is a test report with the root element <" + e.Root + ">, which is not JUnit XML"
}

func (e *OtherFormatError) Unwrap() error { return ErrNotJUnit }

// Index holds the tests of some JUnit reports.
type Index struct{ has map[listedTest]bool }

// Add notes more tests.
func (x *Index) Add(cases []Case) {
	if x.has == nil {
		x.has = map[listedTest]bool{}
	}
	for _, c := range cases {
		for _, method := range []string{"", Method(c.Name)} {
			x.has[listedTest{c.Class, method, false}] = true
			if c.Failure != nil {
				x.has[listedTest{c.Class, method, true}] = true
			}
		}
	}
}

// Repeats reports whether the JUnit reports have all the tests of another report, and all its failures.
func (x *Index) Repeats(other *OtherFormatError) bool {
	return other.listed && !slices.ContainsFunc(other.tests, func(test listedTest) bool { return !x.has[test] })
}

// identify says what a document is, once its root element has turned out not to be JUnit's.
func identify(scanner *xmlscan.Scanner) error {
	other := &OtherFormatError{Root: strings.ToValidUTF8(string(scanner.Name()), "")}
	switch root := localName(scanner); {
	case root == "testng-results":
		isEmpty := string(scanner.Raw("total")) == "0"
		other.tests = readTestNG(scanner)
		other.listed = scanner.Err() == nil && (isEmpty || len(other.tests) > 0)
	case (root == "events" || root == "execution") && declaresNamespace(scanner, "opentest4j.org"):
		other.tests = readOpenTestReport(scanner)
		other.listed = scanner.Err() == nil && len(other.tests) > 0
	case !holdsTests(scanner):
		return ErrNotJUnit
	}
	return other
}

// localName is the element's name in lower case, without its namespace.
func localName(scanner *xmlscan.Scanner) string {
	name := string(scanner.Name())
	return strings.ToLower(name[strings.IndexByte(name, ':')+1:])
}

func declaresNamespace(scanner *xmlscan.Scanner, host string) bool {
	for _, value := range scanner.Attributes {
		if strings.Contains(string(value), host) {
			return true
		}
	}
	return false
}

// holdsTests looks near the start of a document for the elements of NUnit, xUnit, TRX, Allure, Sonar and their like.
func holdsTests(scanner *xmlscan.Scanner) bool {
	const maxTokens = 1000
	switch localName(scanner) {
	case "assemblies", "robot", "testrun", "test-run", "testresults", "test-results", "testexecutions":
		return true
	}
	kind := xmlscan.Start
	for i := 0; i < maxTokens && kind != xmlscan.Done; i++ {
		if kind == xmlscan.Start {
			switch strings.ReplaceAll(localName(scanner), "-", "") {
			case "testcase", "testsuite", "testmethod", "testresult", "unittestresult":
				return true
			}
		}
		kind = scanner.Next()
	}
	return false
}

func readTestNG(scanner *xmlscan.Scanner) (tests []listedTest) {
	class := ""
	for kind := scanner.Next(); kind != xmlscan.Done; kind = scanner.Next() {
		if kind != xmlscan.Start {
			continue
		}
		switch string(scanner.Name()) {
		case "class":
			class = scanner.Attr("name")
		case "test-method":
			failed := string(scanner.Raw("status")) == "FAIL"
			if string(scanner.Raw("is-config")) != "true" {
				tests = append(tests, listedTest{class, scanner.Attr("name"), failed})
			} else if failed {
				// Each writer of JUnit XML has a name of its own for a set-up that failed.
				tests = append(tests, listedTest{class, "", true})
			}
		}
	}
	return tests
}

// readOpenTestReport lists only classes, because JUnit XML has the display names of these tests, not their methods.
func readOpenTestReport(scanner *xmlscan.Scanner) (tests []listedTest) {
	for kind := scanner.Next(); kind != xmlscan.Done; kind = scanner.Next() {
		if kind == xmlscan.Start && localName(scanner) == "methodsource" {
			tests = append(tests, listedTest{class: scanner.Attr("className")})
		}
	}
	return slices.Compact(tests)
}
