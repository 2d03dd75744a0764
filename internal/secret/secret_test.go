package secret_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/qaloop/qaloop/internal/secret"
)

// noise stands for the random part of a token. It is built here so that no scanner finds one in the source.
func noise(n int) string { return strings.Repeat("q7Zr"+"K2mV"+"9bXe", n)[:n] }

func TestSecretsAreFoundAndRedacted(t *testing.T) {
	pem := "-----BEGIN RSA " + "PRIVATE KEY-----"
	tests := []struct{ kind, before, value, after string }{
		{"GitHub token", "use ", "ghp_" + noise(36), "."},
		{"GitHub token", "GH_TOKEN=", "github_pat_" + noise(22) + "_" + noise(59), ""},
		{"GitHub token", `"a\n`, "ghs_" + noise(36), `"`},
		{"AWS access key", "`", "AKIA" + strings.ToUpper(noise(16)), "`"},
		{"key", "aws_secret_access_key = ", noise(20) + "/" + noise(19), ""},
		{"Slack token", "", "xoxb-" + "1234-5678-" + noise(24), ""},
		{"Anthropic key", "", "sk-ant-" + "api03-" + noise(80), ""},
		{"OpenAI key", "(", "sk-" + "proj-" + noise(48), ")"},
		{"Google key", "?key=", "AIza" + noise(35), "&q=1"},
		{"Stripe key", "", "sk_live_" + noise(24), ""},
		{"npm token", "", "npm_" + noise(36), ""},
		{"JWT", "", "eyJ" + noise(20) + ".eyJ" + noise(30) + "." + noise(43), "."},
		{"bearer token", "Authorization: Bearer ", noise(32), ""},
		{"URL password", "postgres://shop:", noise(10), "@db/shop"},
		{"password", "**Password**: `", noise(10), "`"},
		{"password", `{"db_password": "`, "Summer" + "2026!", `"}`},
		{"private key", "-----", pem[5:] + "\n" + noise(64) + "\n" + noise(8), "\n-----END RSA PRIVATE KEY-----"},
		{"private key", "-----", pem[5:] + `\n` + noise(64), ""},
	}
	for _, tt := range tests {
		text := "first line\n" + tt.before + tt.value + tt.after
		if got, want := secret.Find(text), []secret.Match{{Kind: tt.kind, Line: 2}}; !slices.Equal(got, want) {
			t.Errorf("Find(%q) = %v, want %v", text, got, want)
		}
		want := "first line\n" + tt.before + "[redacted " + tt.kind + "]" + strings.Repeat("\n", strings.Count(tt.value, "\n")) + tt.after
		if got := secret.Redact(text); got != want {
			t.Errorf("Redact(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestOrdinaryTextHoldsNoSecret(t *testing.T) {
	for _, text := range []string{
		"Commit: 9f3c2ab41d0e5f6a7b8c9d0e1f2a3b4c5d6e7f80",
		"a wrong password shows an error",
		"Password: required, at least 12 characters",
		"password: 8-character minimum",
		"password: web/login.go:88",
		"password=wrongpass123",
		"token: ${{ secrets.GITHUB_TOKEN }}",
		"token = os.Getenv(\"API_TOKEN_V2\")",
		"token: refreshAccessTokenHandler",
		"api_key: <your key>",
		"ghp_" + strings.Repeat("x", 36),
		"AKIA" + "IOSFODNN7EXAMPLE",
		"branch sk-1234-add-the-lockout-to-the-login-form",
		"Bearer authentication/authorization is required",
		"Authorization: Bearer $TOKEN",
		"postgres://postgres:postgres@localhost:5432/shop",
		"https://user:password@host and http://localhost:8080/@dev",
		"the file begins with -----BEGIN " + "PRIVATE KEY----- as it should",
	} {
		if got := secret.Find(text); got != nil {
			t.Errorf("Find(%q) = %v, want nothing", text, got)
		}
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("password=" + noise(12) + " ghp_" + noise(36))
	f.Add("https://dev:" + noise(12) + "@host\nBearer " + noise(30))
	f.Fuzz(func(t *testing.T, text string) {
		redacted := secret.Redact(text)
		if left := secret.Find(redacted); left != nil {
			t.Errorf("%q still holds %v", redacted, left)
		}
		if strings.Count(redacted, "\n") != strings.Count(text, "\n") {
			t.Errorf("%q lost or gained a line: %q", text, redacted)
		}
	})
}
