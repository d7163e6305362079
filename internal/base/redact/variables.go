package redact

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Shorter values of secret-like variables are flags and placeholders, and masking them would garble reports.
const minSecretBytes = 8

// A longer user name in a URL is a token.
const maxUserBytes = 19

// These patterns match a variable's name in the form that normalName gives it.
var (
	secretName = regexp.MustCompile(`_(` +
		`TOKENS?|SECRETS?|PASSWORDS?|PASS|PASSPHRASE|PASSCODE|PWD?|CREDENTIALS?|CREDS|PAT|AUTH|AUTHORIZATION|` +
		`KEYS?|KEYSTORE|JKS|P_12|P_8|PFX|PEM|BASE_64|B_64|DSN|GOOGLE_SERVICES|SERVICE_ACCOUNT)_|` +
		`(TOKEN|SECRET|PASSWORD|PASSWD|STOREPASS|KEYPASS|KEYSTORE|APIKEY)_|(KEY|PWD)_$`)
	// harmlessPart matches names from the shell, git and caches that only look like those of secrets.
	harmlessPart = regexp.MustCompile(`^_(OLD)?PWD_$|^_GIT_CONFIG_KEY_|CACHE_KEY_`)
	// Names that point at a secret hold a path or an address, which reports need.
	pointerName = regexp.MustCompile(`_(FILE|PATH|DIR|SOCK|URL|URI|USER|USERNAME|NAME)_$`)
)

var (
	// Test databases are given these as passwords, and packages and tests are named after them.
	placeholder  = regexp.MustCompile(`(?i)^(password|postgres|postgresql|keycloak|rabbitmq)$`)
	keystorePath = regexp.MustCompile(`\.(jks|keystore)$`)
	encodedFile  = regexp.MustCompile(`^[A-Za-z0-9+/\s]{200}[A-Za-z0-9+/=\s]*$`)
	// People leave an @ or a slash in a password unescaped.
	urlLogin  = regexp.MustCompile(`://([^\s/:@]*)(?::([^\s/]*|[^\s@]*))?@`)
	urlPort   = regexp.MustCompile(`^\d+/`)
	parameter = regexp.MustCompile(`(?:^|[?&;\s])(?:-[DP])?([\w.-]+)=([^\s&;]+)`)
	wordStart = regexp.MustCompile(`[A-Z]?[a-z]+|\d+`)
	separator = regexp.MustCompile(`[^A-Z0-9]+`)
)

// secretsIn returns the values of the named variables, and what looks like a secret in the others.
func secretsIn(env map[string]string, names []string) (secrets []string) {
	for name, value := range env {
		named := slices.ContainsFunc(names, func(wanted string) bool { return strings.EqualFold(wanted, name) })
		if named || isSecret(name, value) && value != env["PWD"] {
			secrets = append(secrets, value)
		}
		secrets = append(secrets, loginsIn(value)...)
		secrets = append(secrets, parametersIn(value)...)
	}
	return secrets
}

func isSecret(name, value string) bool {
	if !isWorthMasking(value) || keystorePath.MatchString(value) {
		return false
	}
	name = harmlessPart.ReplaceAllString(normalName(name), "_")
	if strings.Contains(name, "_WEBHOOK_") && strings.HasPrefix(value, "https://") {
		return true // Whoever knows the address can post to it.
	}
	return secretName.MatchString(name) && (!pointerName.MatchString(name) || encodedFile.MatchString(value))
}

func isWorthMasking(value string) bool {
	return len(value) >= minSecretBytes && !placeholder.MatchString(value)
}

// normalName puts an underscore around each word: signingKey2 becomes _SIGNING_KEY_2_.
func normalName(name string) string {
	spaced := wordStart.ReplaceAllString(name, "_${0}_")
	return separator.ReplaceAllString("_"+strings.ToUpper(spaced)+"_", "_")
}

// loginsIn returns the passwords of the URLs in a value.
// A password too short to mask alone is returned as user:password.
func loginsIn(value string) (secrets []string) {
	if !strings.Contains(value, "@") {
		return nil
	}
	for _, login := range urlLogin.FindAllStringSubmatch(value, -1) {
		user, password := login[1], login[2]
		if urlPort.MatchString(password) {
			continue
		}
		if len(user) > maxUserBytes {
			secrets = append(secrets, user)
		}
		if len(password) >= minSecretBytes {
			secrets = append(secrets, asWrittenAndDecoded(password)...)
		} else if password != "" {
			secrets = append(secrets, user+":"+password)
		}
	}
	return secrets
}

// parametersIn returns secrets such as a JDBC URL's ?password=… or a JVM's -Dapi.token=….
func parametersIn(value string) (secrets []string) {
	if !strings.Contains(value, "=") {
		return nil
	}
	for _, pair := range parameter.FindAllStringSubmatch(value, -1) {
		if given := strings.Trim(pair[2], `"'`); isSecret(pair[1], given) {
			secrets = append(secrets, asWrittenAndDecoded(given)...)
		}
	}
	return secrets
}

func asWrittenAndDecoded(part string) []string {
	decoded, _ := url.PathUnescape(part) // It is empty if the part was not encoded.
	return slices.DeleteFunc([]string{part, decoded}, func(value string) bool { return !isWorthMasking(value) })
}
