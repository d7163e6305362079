package choose

import (
	"regexp"
	"strings"
)

// What is known of libraries. A name that is missing here costs time, and never a test.
var (
	// The types of these packages bring no test and no tag, besides those that the other patterns name.
	wellKnownPackage = regexp.MustCompile(`^(java|javax|jakarta|kotlin|kotlinx|groovy|android|androidx|dagger|lombok|` +
		`junit|org\.junit|org\.testng|spock|io\.kotest|org\.spekframework|org\.robolectric|org\.mockito|io\.mockk|` +
		`org\.hamcrest|org\.assertj|org\.koin|org\.springframework|org\.jetbrains\.annotations|org\.jspecify|` +
		`org\.intellij\.lang|io\.ktor|okhttp3|okio|retrofit2|com\.google\.testing\.junit|org\.junitpioneer|` +
		`org\.testcontainers|com\.squareup\.moshi)\.`)

	// These need no import, or often come with a wildcard.
	wellKnownName = oneOf(
		`Object|Any|Throwable|Error|\w*Exception|Runnable|Comparable|Comparator|Iterable|Iterator|(Auto)?Closeable`,
		`Serializable|Cloneable|Thread|(Mutable)?(List|Set|Map|Collection)`,
		`Override|Deprecated|Suppress(Warnings)?|SafeVarargs|FunctionalInterface|Retention|Target|Inherited|Documented`,
		`Repeatable|MustBeDocumented|OptIn|Throws|Volatile|Synchronized|Jvm[A-Z]\w+|JsName|Experimental[A-Z]\w+`,
		`(Before|After)(Each|All|Class|Test|Method|Suite|Groups)?|Ignore|Disabled|(En|Dis)abled(On|If|For|In)\w*`,
		`Tags?|Category|Nested|DisplayName(Generation)?|Order|Test(Instance|MethodOrder|ClassOrder)|Timeout`,
		`ExtendWith|RegisterExtension|TempDir|RunWith|(Class)?Rule|FixMethodOrder|Parameters?|DataProvider`,
		`(Value|Csv|CsvFile|Method|Field|Enum|Arguments|Null|Empty|NullAndEmpty)Source|Mock|Spy|Captor|InjectMocks`,
		`Unroll|Shared|Subject|Stepwise|TestCase|Specification`,
		`(String|Fun|Should|Describe|Behavior|Word|Free|Feature|Expect|Annotation)Spec`,
	)

	marksTest = oneOf(`(Parameterized|Repeated|Retrying)?Test(Factory|Template)?|CartesianTest|Theory|Property`)
	// Under TestNG's @Test on a class, all other public methods are tests.
	marksFixture = oneOf(`(Before|After)\w*|DataProvider|Factory`)

	// The tests of a spec have names that no filter finds.
	specBase = oneOf(`\w+Spec|Specification|Spek`)
	// JUnit 3 goes by the names of methods.
	junit3Base = oneOf(`\w*TestCase2?`)

	// These runners name a test by its method, as a filter does. Others add the arguments, or have names of their own.
	plainRunner = oneOf(
		`(Android)?JUnit4|AndroidJUnit4ClassRunner|BlockJUnit4ClassRunner|Parameterized|Theories|Enclosed`,
		`(Parameterized)?RobolectricTestRunner|MockitoJUnitRunner|Strict(Stubs)?|Silent`,
		`Spring(JUnit4Class)?Runner|TestParameterInjector`,
	)
	// These run other classes, which are chosen by their own sources.
	suiteRunner = oneOf(`Suite|Categories|Enclosed`)

	// Kotlin changes the JVM's name of a function that takes a value class.
	libraryValueClass = oneOf(`U(Byte|Short|Int|Long)|Duration|Result|Dp|Color`)
)

func oneOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join(patterns, "|") + `)$`)
}

// isWellKnown takes a qualified name, or a simple one that no import explains.
func isWellKnown(name string) bool {
	head, _, isDotted := strings.Cut(name, ".")
	if isDotted && head == strings.ToLower(head) {
		return wellKnownPackage.MatchString(name)
	}
	return wellKnownName.MatchString(head) || marksTest.MatchString(head) || plainRunner.MatchString(head) ||
		suiteRunner.MatchString(head)
}
