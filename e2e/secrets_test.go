//go:build e2e

package e2e

import (
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestMaskingKeepsPlacesRetriesAndQuarantine(t *testing.T) {
	const file = "lib/src/test/java/com/acme/shop/CartTest.java"
	b := basic(t)
	b.Write(file, `package com.acme.shop;
		public class CartTest {
			@org.junit.Test public void testOnce1() { assert !new java.io.File("build/once").mkdirs(); }
			@org.junit.Test public void testKnown1() { assert false; }
			@org.junit.Test public void testFails1() {
				System.out.println(System.getenv("KEYSTORE_PASS"));
				throw new Error("got com.acme.shop, test and 1");
			}
		}`)
	b.Write(".kmp-test-runner.json",
		`{"quarantine": [{"test": "com.acme.shop.CartTest#testKnown1", "reason": "Known", "expires": "2999-01-01"}]}`)
	b.Call = b.With("SONAR_PROJECT_KEY=com.acme.shop", "WORD=test", "DIGIT=1", "KEYSTORE_PASS=st0re]]>Pw55",
		"KMP_TEST_REDACT=WORD,DIGIT", "KMP_TEST_MODULE_FILTER=lib")

	e := b.JSON("parallel", "--retries", "1").Want(1, result.TestsFailed, result.ModuleFailed)
	Equal(t, "failed", e.Tests.Failed, 1)
	Equal(t, "flaky", e.Tests.Flaky, 1)
	Equal(t, "quarantined", e.Tests.Quarantined, 1)
	failure := e.Failures()[0]
	Equal(t, "test", failure.Test, "com.acme.shop.CartTest.testFails1")
	Equal(t, "cause", failure.Cause, "got ***, *** and ***")
	Equal(t, "place", place(failure.Place), b.at(file, "throw new"))
	for name, content := range clitest.Unzip(t, e.Evidence.File) {
		Equal(t, name+" holds the password", strings.Contains(content, "Pw55"), false)
	}

	b.Edit(file, "assert false;", "noSuchMethod();")
	broken := b.JSON("parallel").Want(1, result.CompileFailed, result.ModuleFailed)
	diagnostic := broken.Errors[0].CompileFailures[0].Diagnostics[0]
	Equal(t, "the compiler's place", place(diagnostic.Place), b.at(file, "noSuchMethod"))
}
