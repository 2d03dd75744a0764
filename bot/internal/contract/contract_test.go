package contract

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/qaloop/qaloop/verdicts"
)

func TestScope(t *testing.T) {
	const fine = verdicts.Rule("")
	for _, c := range []struct {
		in, out, file string
		want          verdicts.Rule
	}{
		{"web/", "billing/", "web/login.go", fine},
		{"web/", "billing/", "billing/tax.go", verdicts.RuleOutOfScope},
		{"web/", "billing", "billing.go", verdicts.RuleBeyondScope},
		{"./web /docs/login.md", "", "docs/login.md", fine},
		{"", "go.mod", "tools/go.mod", fine},
		{"", "*.sql", "db/old/schema.sql", verdicts.RuleOutOfScope},
		{"", "db/*.sql", "db/old/schema.sql", fine},
		{"", "db/**", "db/old/schema.sql", verdicts.RuleOutOfScope},
		{"", "**/gen/", "gen/api.go", verdicts.RuleOutOfScope},
		{"", "web/*.{css,js}", "web/a.js", verdicts.RuleOutOfScope},
		{"", "app/[id]/", "app/[id]/page.tsx", verdicts.RuleOutOfScope},
		{"web/", "web/legacy/", "web/legacy/a.go", verdicts.RuleOutOfScope},
		{"web/login/", "web/", "web/login/a.go", fine},
		{"web/login/", "web/", "web/home/a.go", verdicts.RuleOutOfScope},
		{"web/", "web", "web/a.go", verdicts.RuleOutOfScope},
		{"*.go", "billing/", "billing/tax.go", verdicts.RuleOutOfScope},
		{".", "", "anything.go", fine},
	} {
		got := fine
		for _, breach := range (Scope{In: strings.Fields(c.in), Out: strings.Fields(c.out)}).Check([]string{c.file}) {
			got = breach.Rule
		}
		if got != c.want {
			t.Errorf("in %q, out %q, %s: got %q, want %q", c.in, c.out, c.file, got, c.want)
		}
	}
}

func TestNames(t *testing.T) {
	for written, want := range map[string]bool{
		"web/login.go": true, "./web/login.go": true, "login.go": true, "web/": true, "/home/ci/shop/web/login.go": true, "web/*.go": true,
		"ogin.go": false, "api/login.go": false, "web/login": false, "*.md": false,
	} {
		if got := Names(written, "web/login.go"); got != want {
			t.Errorf("Names(%q) = %v", written, got)
		}
	}
}

func TestRetryLeavesTestsAlone(t *testing.T) {
	changed := []string{"web/login_test.go", "tests/a.py", "src/a.spec.ts", "src/LoginTest.java", "web/testdata/x", "web/contest.go", "web/latest.go"}
	got := Retry([]string{"web/login.go"}, changed)
	if want := []string{"web/contest.go", "web/latest.go"}; len(got) != 1 || !slices.Equal(got[0].Paths, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// BenchmarkScope holds 3,000 files to 100 patterns: folders, files, and globs with and without a folder.
func BenchmarkScope(b *testing.B) {
	var files, in, out []string
	for i := range 3000 {
		files = append(files, fmt.Sprintf("services/area%d/internal/part%d/file%d.go", i%40, i%7, i))
	}
	for i := range 50 {
		in = append(in, fmt.Sprintf([]string{"services/area%d/", "services/*/internal/part%d/*.go", "docs/page%d.md"}[i%3], i))
		out = append(out, fmt.Sprintf([]string{"**/gen%d/**", "*.ext%d", "services/area%d/**/*_test.go"}[i%3], i))
	}
	for b.Loop() {
		Scope{In: in, Out: out}.Check(files)
	}
}
