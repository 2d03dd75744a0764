package console

import (
	"crypto/sha256"
	"fmt"
	"net/url"

	"github.com/qaloop/qaloop/bot/internal/routing"
)

// A seen is what was stored when a form was opened, as digests that the form carries. With them, it does not
// overwrite a change that it never showed. A script that sends none is not checked.
type seen struct{ Agent, Wiring string }

func readSeen(values url.Values) seen {
	return seen{Agent: values.Get("seen-agent"), Wiring: values.Get("seen-wiring")}
}

func (f agentForm) seen() seen {
	return seen{
		Agent: digest(fmt.Sprintf("%q %q %t %t",
			[]string{f.Logins, string(f.Way), f.Target, f.Prompt, f.DailyCap, f.Budget, f.Timeout}, f.Words, f.OnPush, f.Forks)),
		Wiring: digest(fmt.Sprintf("%q %t", f.Handoffs, f.Wired)),
	}
}

// A conflict says what was changed after a form was opened.
type conflict struct {
	problems []routing.Problem
	now      seen
}

func (*conflict) Error() string { return "the agent was changed after its form was opened" }

// check returns a [*conflict] if anything has been changed since.
func (s seen) check(now seen) error {
	var problems []routing.Problem
	const advice = " after this form was opened; look at the agent in another tab, or save again to replace that change"
	if differs(s.Agent, now.Agent) {
		problems = append(problems, routing.Problem{Field: "save", Message: "the agent was changed" + advice})
	}
	if differs(s.Wiring, now.Wiring) {
		problems = append(problems, routing.Problem{Field: "project", Message: "its wiring here was changed" + advice})
	}
	if problems == nil {
		return nil
	}
	return &conflict{problems, now}
}

// hasUnsavedWiring reports whether a form's handoffs are no longer those that it was opened with.
func hasUnsavedWiring(values url.Values) bool {
	typed := readAgentForm(values)
	typed.dropBlankRows()
	return differs(readSeen(values).Wiring, typed.seen().Wiring)
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func differs(sent, now string) bool { return sent != "" && sent != now }
