package loop

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qaloop/qaloop/bot/internal/config"
	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/record"
	"github.com/qaloop/qaloop/internal/markdown"
)

// slug makes "Security Reviewer" and "security-reviewer" one name.
func slug(name string) string {
	return strings.Join(strings.FieldsFunc(markdown.Fold(name), func(r rune) bool { return strings.ContainsRune(" -_@", r) }), "")
}

// reviewerOf returns who gave a verdict. A role counts only where the configuration requires it, so that
// a reviewer who signs differently each time stays one reviewer.
func (e *evaluation) reviewerOf(entry *record.Entry) Reviewer {
	reviewer := Reviewer{Login: entry.By}
	reviewers := e.config.Reviewers
	var namedBy []string
	for _, required := range reviewers.Required {
		if slug(required.Role) == slug(entry.Verdict.Role) {
			reviewer.Role = required.Role
		}
		if listed(required.From, entry.By) {
			namedBy = append(namedBy, required.Role)
		}
	}
	// A bot that counts only because roles name it can speak in no other.
	if len(namedBy) > 0 && entry.By.Bot() && !listed(reviewers.Allow, entry.By) && !slices.Contains(namedBy, reviewer.Role) {
		reviewer.Role = ""
		if len(namedBy) == 1 {
			reviewer.Role = namedBy[0]
		}
	}
	return reviewer
}

func (e *evaluation) sameReviewer(a, b *record.Entry) bool {
	return a.By.Is(b.By) && e.reviewerOf(a).Role == e.reviewerOf(b).Role
}

// roleReasons waits for each required role whose paths the change touches.
func (e *evaluation) roleReasons(passes []*record.Entry) []Reason {
	var reasons []Reason
	for _, required := range e.config.Reviewers.Required {
		passed := slices.ContainsFunc(passes, func(pass *record.Entry) bool {
			return e.reviewerOf(pass).Role == required.Role && (len(required.From) == 0 || e.named(required.From, pass.By))
		})
		if passed || len(required.Paths) > 0 && !e.mayTouch(required.Paths) {
			continue
		}
		e.out.Awaited = append(e.out.Awaited, required)
		reasons = append(reasons, roleAwaited(required, e.pr.Head))
	}
	return reasons
}

func roleAwaited(required config.RequiredReviewer, head pull.SHA) Reason {
	why, from := "", "A reviewer"
	if len(required.Paths) > 0 {
		why = ", since the change may touch " + codeList(required.Paths, 5)
	}
	if len(required.From) > 0 {
		from = "One of " + codeList(required.From, 5)
	}
	return Reason{
		State: pull.Pending, Cause: RoleAwaited,
		Brief: fmt.Sprintf("Waiting for %s to pass %s.", clip(required.Role, 80), head.Short()),
		Why:   fmt.Sprintf("The role `%s` must pass the head%s.", required.Role, why),
		Next:  fmt.Sprintf("%s posts a verdict on `%s` with `| Reviewer | %s |`.", from, head.Short(), required.Role),
	}
}
