package testenv_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qaloop/qaloop/bot/internal/testenv"
)

// ending records how a test would have ended.
type ending struct {
	testing.TB
	how string
}

func (e *ending) Skipf(format string, args ...any)  { e.how = "skip: " + fmt.Sprintf(format, args...) }
func (e *ending) Fatalf(format string, args ...any) { e.how = "fail: " + fmt.Sprintf(format, args...) }

func TestWhatIsMissingIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("QALOOP_TEST_OCTOKIT", t.TempDir())
	for noSkip, want := range map[string]string{"": "skip: ", "1": "fail: "} {
		t.Setenv("QALOOP_TEST_NO_SKIP", noSkip)
		program, octokit := &ending{TB: t}, &ending{TB: t}
		testenv.Program(program, "actionlint")
		testenv.Octokit(octokit)
		for name, got := range map[string]string{"actionlint": program.how, "@octokit/graphql-schema": octokit.how} {
			if !strings.HasPrefix(got, want) || !strings.Contains(got, name) {
				t.Errorf("QALOOP_TEST_NO_SKIP=%q: got %q, want %q and a mention of %s", noSkip, got, want, name)
			}
		}
	}
}
