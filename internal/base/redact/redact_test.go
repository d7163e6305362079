package redact

import (
	"encoding/base64"
	"io"
	"net/url"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func masking(values ...string) Redactor { return New(nil, nil, values...) }

func TestSecretLikeNames(t *testing.T) {
	for _, name := range strings.Fields(`DEPLOY_TOKEN API_KEY_STAGING MAPS_APIKEY_2 KEYSTORE_PASS DB_PWD DBPWD
		KEYSTORE_BASE64 RELEASE_KEYSTORE STOREPASS UPLOAD_JKS SIGNING_P12 GOOGLE_SERVICES_JSON SENTRY_DSN
		ORG_GRADLE_PROJECT_signingKeyPassword ORG_GRADLE_PROJECT_signingInMemoryKeyId ORG_GRADLE_PROJECT_storePass
		ORG_GRADLE_PROJECT_signing.password ORG_GRADLE_PROJECT_mapsAPIKeyDebug npm_config_authtoken CACHE_KEY_SECRET`) {
		Equal(t, name, New(map[string]string{name: "v4lue-of-it"}, nil).String("v4lue-of-it"), mask)
	}
}

func TestVariablesThatHoldNoSecret(t *testing.T) {
	for name, value := range map[string]string{
		"PWD": "/work/project", "OLDPWD": "/work/earlier", "HOME": "/home/runner", "USE_TOKEN": "true",
		"TOKEN_FILE": "/run/token-file", "POSTGRES_PASSWORD": "postgres", "KEYSTORE": "app/release.jks",
		"ORG_GRADLE_PROJECT_keystorePath": "/keys/release", "GRADLE_CACHE_KEY_PREFIX": "linux-gradle",
		"KEYBOARD_LAYOUT": "us-dvorak", "MONKEY_SEED": "12345678", "BYPASS_PROXY": "localhost",
		"SSH_AUTH_SOCK": "/run/agent", "GIT_CONFIG_KEY_0": "safe.directory", "REMOTE": "ssh://git@host/repo",
		"FEED": "http://host:8080/users/a@b", "DATABASE_URL": "postgres://postgres:postgres@localhost/db",
	} {
		Equal(t, name, New(map[string]string{name: value}, nil).String(value), value)
	}
}

func TestSecretsWithinAValue(t *testing.T) {
	keystore := strings.Repeat("MIIK2gIBAzCC", 20)
	for _, c := range []struct{ name, value, printed, want string }{
		{"DATABASE_URL", "postgres://app:s3cret-pw@db/shop", "", "postgres://app:***@db/shop"},
		{"DATABASE_URL", "postgres://app:s3cret%2Fpw@db/shop", "with s3cret/pw", "with ***"},
		{"DATABASE_URL", "mysql://app:p@ss-word1@db/shop", "", "mysql://app:***@db/shop"},
		{"DATABASE_URL", "mysql://app:pa/ss-word1@db", "", "mysql://app:***@db"},
		{"CACHE", "redis://:only-a-pw1@cache", "", "redis://:***@cache"},
		{"PROXY", "http://bob:pw1@proxy", "", "http://***@proxy"},
		{"REMOTE", "https://0123456789abcdefghij@host/repo", "", "https://***@host/repo"},
		{"JDBC", "jdbc:x://db?user=someone-long&password=s3cret-pw", "", "jdbc:x://db?user=someone-long&password=***"},
		{"GRADLE_OPTS", "-Xmx1g -Dhttps.proxyPassword=s3cret-pw", "", "-Xmx1g -Dhttps.proxyPassword=***"},
		{"SLACK_WEBHOOK_URL", "https://hooks.example/T1/B2", "", mask},
		{"KEYSTORE_FILE", keystore, "", mask},
		{"SIGNING_KEY", "first line of key\n}\nsecond line of key", "I: second line of key }", "I: *** }"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.printed == "" {
				c.printed = c.value
			}
			Equal(t, "masked", New(map[string]string{c.name: c.value}, nil).String(c.printed), c.want)
		})
	}
}

func TestANamedVariableIsMaskedHoweverShort(t *testing.T) {
	Equal(t, "masked", New(map[string]string{"PIN": "4711"}, []string{"pin"}).String("pin4711x"), "pin***x")
}

func TestEscapedSecrets(t *testing.T) {
	const secret = `a<b&c "d"/é=~*`
	for how, printed := range map[string]string{
		"in a query":        url.QueryEscape(secret),
		"in a path":         url.PathEscape(secret),
		"in lower-case hex": `a%3cb%26c%20%22d%22%2f%c3%a9%3d%7e%2a`,
		"as HTML":           `a&lt;b&amp;c &#34;d&quot;/&#xe9;=~*`,
		"as JSON":           `a\u003cb\u0026c \"d\"\/é\u003d~*`,
		"as Base64 in URLs": url.QueryEscape(base64.StdEncoding.EncodeToString([]byte(secret))),
	} {
		Equal(t, how, masking(secret).String("100% & \\ ("+printed+") 5%"), "100% & \\ (***) 5%")
	}
}

func TestBase64AtAnyOffsetAndInBothAlphabets(t *testing.T) {
	const secret = "s3cr3t???>>>~~~ÿ"
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
		Equal(t, "by itself", masking(secret).String(encoding.EncodeToString([]byte(secret))), mask)
		for _, before := range []string{"", "u", "u:", "us:"} {
			for _, after := range []string{"", "\n", "xy"} {
				encoded := encoding.EncodeToString([]byte(before + secret + after))
				left, right, _ := strings.Cut(masking(secret).String(encoded), mask)
				// What is left of the secret is less than a byte on either side.
				if len(left)*6 >= (len(before)+1)*8 || len(strings.TrimRight(right, "="))*6 >= (len(after)+2)*8 {
					t.Errorf("%s became %s***%s", encoded, left, right)
				}
			}
		}
	}
}

func wrappedBase64(data, lineEnd string) string {
	encoded := base64.StdEncoding.EncodeToString([]byte(data))
	return encoded[:76] + lineEnd + encoded[76:]
}

func TestBase64ThatIsWrappedWithinTheSecret(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n", "\n    "} {
		printed := wrappedBase64(strings.Repeat("-", 51)+"tok-12345678", lineEnd)
		Equal(t, "masked", masking("tok-12345678").String(printed), strings.Repeat("LS0t", 17)+mask)
	}
}

func TestALongSecretLeavesTheNextLineAlone(t *testing.T) {
	secret := strings.Repeat("0a1b", 16)
	Equal(t, "masked", masking(secret).String(secret+"\n\tat A.b(A.kt:3)"), "***\n\tat A.b(A.kt:3)")
}

func TestPlacesInTheCodeAreKept(t *testing.T) {
	r := masking("test", "1", "com.acme.shop")
	for _, line := range []string{
		"\tat app//com.acme.shop.CartTest.test1(CartTest.kt:11)",
		"    at 1   test.kexe  0x21 kfun:com.acme.shop.CartTest#a test(){} + 1 (/src/test/CartTest.kt:1:17)",
		"e: file:///work/src/test/kotlin/A1.kt:10:1 Unresolved reference",
		"/work/src/test/java/A.java:12: error: no",
		"Build file '/work/test/build.gradle' line: 1",
		"org.opentest4j.AssertionFailedError: no",
		"> Task :lib1:test FAILED",
		"There were failing tests.",
		"test ignored",
	} {
		Equal(t, "kept", r.String("test\n"+line+"\ncom.acme.shop 1"), "***\n"+line+"\n*** ***")
	}
}

func TestATokenIsMaskedInCodeToo(t *testing.T) {
	r := masking("ghp_a1b2c3d4")
	Equal(t, "frame", r.String("at a.b.C.ghp_a1b2c3d4(C.kt:1)"), "at a.b.C.***(C.kt:1)")
	Equal(t, "class", r.Class("a.ghp_a1b2c3d4.C"), "a.***.C")
	Equal(t, "test", r.TestName("uses_ghp_a1b2c3d4()"), "uses_***()")
}

func TestNamesOfTests(t *testing.T) {
	r := masking("test", "1", "sesame", "4711", "lettersonlysecret")
	for name, want := range map[string]string{
		"test": "test", "testAdds1()": "testAdds1()", "test[jvm]": "test[jvm]", "adds[1]": "adds[1]",
		"[1] sesame": "[1] ***", "sesame": "***", "opens(sesame)": "opens(***)", "adds[4711]": "adds[***]",
		"a test of sums": "a *** of sums", "uses_lettersonlysecret": "uses_***",
	} {
		Equal(t, name, r.TestName(name), want)
	}
}

func TestNamesOfClasses(t *testing.T) {
	r := masking("test", "com.acme.shop", "Sesame")
	for class, want := range map[string]string{
		"com.acme.shop.test.CartTest$Inner": "com.acme.shop.test.CartTest$Inner",
		"com.acme.shop":                     "***",
		"Sesame":                            "***",
		"Log in with test":                  "Log in with ***",
	} {
		Equal(t, class, r.Class(class), want)
	}
}

func TestARuleMatchesAMaskedNameOnlyThroughTheSecret(t *testing.T) {
	matches := func(rule string) bool {
		return masking("test").MatchesUnmasked("a *** of sums", func(name string) bool { return name == rule })
	}
	Equal(t, "the real name", matches("a test of sums"), true)
	Equal(t, "another name", matches("a proof of sums"), false)
}

func written(t *testing.T, r Redactor, text string, size int) string {
	var out strings.Builder
	w := r.Writer(&out)
	for ; text != ""; text = text[min(size, len(text)):] {
		_, err := io.WriteString(w, text[:min(size, len(text))])
		Must(t, err)
	}
	Must(t, w.Close())
	return out.String()
}

func TestWriterMasksAcrossWrites(t *testing.T) {
	r := masking("secret-one", "secret-one-longer", "1")
	text := "a secret-one-longer b\nsecret-onesecret%2Done 1\n\tat A.b(A.kt:1)\n" +
		wrappedBase64(strings.Repeat("-", 51)+"secret-one", "\r\n") + "\nsecret-one"
	Contains(t, r.String(text), "a *** b\n****** ***\n\tat A.b(A.kt:1)\n")
	for size := 1; size <= len(text); size++ {
		Equal(t, "masked", written(t, r, text, size), r.String(text))
	}
}

func TestWriterMasksALineThatIsTooLongToHold(t *testing.T) {
	got := written(t, masking("tok-12345678"), strings.Repeat("tok%2D12345678 ", 60_000), 4099)
	Equal(t, "every secret is masked", got == strings.Repeat("*** ", 60_000), true)
}
