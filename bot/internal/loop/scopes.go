package loop

import (
	"slices"

	"github.com/qaloop/qaloop/bot/internal/contract"
	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/record"
	"github.com/qaloop/qaloop/verdicts"
)

// scopes returns the handoffs whose scope binds the pull request.
func (e *evaluation) scopes() []*record.Entry {
	missteps := e.missteps()
	// A dispatch that was too deep, and that its sender has made up for, never took place.
	void := func(entry *record.Entry) bool {
		tooDeep := slices.ContainsFunc(missteps[entry], func(m misstep) bool { return m.rule == verdicts.RuleDepthExceeded }) ||
			entry.Handoff.Depth > e.config.Handoffs.MaxNesting
		return tooDeep && e.level(verdicts.RuleDepthExceeded) == verdicts.Error && e.replaced(entry)
	}
	agreed := e.agreed(func(entry *record.Entry) bool { return entry.Handoff.HasScope && !void(entry) })
	return slices.DeleteFunc(agreed, func(entry *record.Entry) bool { return len(entry.Handoff.In)+len(entry.Handoff.Out) == 0 })
}

func scopeOf(entry *record.Entry) contract.Scope {
	return contract.Scope{In: entry.Handoff.In, Out: entry.Handoff.Out, InHasProse: entry.Handoff.InHasProse}
}

// alongside returns the scopes of the other work that one pull request holds besides a handoff's: what its
// sender gave to other agents, and the sender's own.
func (e *evaluation) alongside(scope *record.Entry, scopes []*record.Entry) []contract.Scope {
	var others []contract.Scope
	for _, other := range scopes {
		if other == scope || !other.Handoff.Authentic {
			continue
		}
		sibling := sameSender(other, scope) && len(other.Handoff.In) > 0 &&
			!slices.ContainsFunc(scope.Handoff.To, func(to string) bool { return addressedTo(other, to) })
		// The author cannot get round someone's scope by posing as their dispatcher.
		parent := addressedTo(other, scope.Handoff.From) && !e.follows(other, scope) && (!other.By.Is(e.pr.Author) || other.By.Is(scope.By))
		if sibling || parent {
			others = append(others, scopeOf(other))
		}
	}
	return others
}

func (e *evaluation) checkScopes() {
	scopes := e.scopes()
	if len(scopes) == 0 || e.level(verdicts.RuleOutOfScope) == verdicts.Off && e.level(verdicts.RuleBeyondScope) == verdicts.Off {
		return
	}
	files := e.files()
	if files.Cut {
		e.broken = append(e.broken, Reason{
			State: pull.Failure, Cause: RuleBroken, Source: scopes[0].Source,
			Brief: "The scope cannot be checked: GitHub lists only 3,000 files. Split this pull request, or have a maintainer override.",
			Why:   "A handoff sets a scope, and it cannot be checked: GitHub's list of the changed files is cut short at 3,000.",
			Next:  "Split the pull request, or a maintainer comments `/qa override` with a reason.",
		})
	}
	for _, scope := range scopes {
		e.flagBreaches(scope, scopeOf(scope).Check(files.Paths(), e.alongside(scope, scopes)...)...)
	}
}
