package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qaloop/qaloop/verdicts"
)

const rulesPageHead = `# Rules

<!-- Generated from verdicts/rules.go: QALOOP_TEST_UPDATE=1 go test ./bot/cli -run TestRulesPage -->

These rules check [documents](documents.md). An error blocks the pull request until the document is corrected or replaced; a warning does not.
` + "`qaloop rules` prints them with your repository's levels, which `rules:` in `.github/qaloop.yml` changes:\n" + `
` + "```yaml\nrules:\n  pass-without-evidence: error\n  vague-carry: off\n```\n"

func TestRulesPage(t *testing.T) {
	const path = "../../docs/rules.md"
	var page strings.Builder
	page.WriteString(rulesPageHead)
	for _, info := range verdicts.Rules() {
		level := leveledRule{info, info.Default}.describeLevel()
		fmt.Fprintf(&page, "\n## %s\n\n**%s.** %s\n\n", info.Rule, strings.ToUpper(level[:1])+level[1:], info.When)
		if info.NeedsPullRequest {
			fmt.Fprintf(&page, "This rule needs the pull request, so `qaloop check` cannot apply it to a text alone. Example: %s\n", info.Example)
		} else {
			fmt.Fprintf(&page, "```text\n%s\n```\n", info.Example)
		}
	}
	if os.Getenv("QALOOP_TEST_UPDATE") == "1" {
		if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(page.String(), string(got)); diff != "" {
		t.Errorf("%s is out of date; run this test with QALOOP_TEST_UPDATE=1 (-want +got):\n%s", path, diff)
	}
}
