package routing

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/qaloop/qaloop/internal/secret"
)

// The limits on what is declared.
const (
	MaxAgents   = 200
	MaxHandoffs = 10
	MaxDailyCap = 10_000
	// MaxPrompt is in bytes. It leaves half of a dispatch's prompt to the findings.
	MaxPrompt = 8_000

	maxLogins    = 10
	maxWords     = 20
	maxWhen      = 255
	maxLabel     = 50
	maxBudgetUSD = 1_000_000
	maxDuration  = 30 * Day
)

// standard are the verdicts that any agent can conclude with: the results, a return's statuses, and Escalated.
var standard = []string{"pass", "fail", "conditional", "blocked", "unreadable", "done", "needs_context", Escalated}

// Conclusions returns the verdicts on which the agent can hand off.
func (a Agent) Conclusions() []string {
	words := slices.Clone(standard)
	for _, w := range a.Verdicts {
		if wordForm.MatchString(w.Verdict) && !slices.Contains(words, w.Verdict) {
			words = append(words, w.Verdict)
		}
	}
	return words
}

var (
	nameForm     = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)
	wordForm     = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,31}$`)
	loginForm    = regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,38}(\[(?i:bot)\])?$`)
	eventForm    = regexp.MustCompile(`^\w[\w.:/-]{0,99}$`)
	workflowForm = regexp.MustCompile(`^\w[\w.-]{0,99}\.ya?ml$`)
	mentionForm  = regexp.MustCompile(`^@[A-Za-z0-9][\w-]{0,38}(/[\w.-]{1,100})?$`)
)

// validate reports what is wrong with agents[r.index].
func validate(agents []Agent, r report) {
	a := agents[r.index]
	switch {
	case r.index >= MaxAgents:
		r.addf("name", "there can be at most %d agents; delete one", MaxAgents)
	case a.Name == "":
		r.addf("name", "an agent needs a name, such as qa")
	case !nameForm.MatchString(a.Name) || holdsSecret(a.Name):
		r.addf("name", "%s is not a name; write up to 64 letters, digits, dots, dashes and underscores, such as code-reviewer", quote(a.Name))
	case Find(agents[:r.index], a.Name) != nil:
		r.addf("name", "another agent is called %s; keep one, or rename it", quote(a.Name))
	}
	if len(a.Logins) > maxLogins {
		r.addf("logins", "an agent has at most %d logins; remove %d", maxLogins, len(a.Logins)-maxLogins)
	}
	for i, login := range a.Logins {
		if !loginForm.MatchString(login) {
			r.addf(item("logins", i, ""), `%s is not an account; write a GitHub login or "name[bot]"`, quote(login))
		}
	}
	if fix := a.Start.fault(); fix != "" {
		r.addf("start."+string(a.Start.Way), "%s %s", quote(a.Start.Target), fix)
	}
	if a.OnPush && a.Start.Way == "" {
		r.addf("start", "a push cannot start an agent that has no start; %s", addStart)
	}
	switch {
	case len(a.Prompt) > MaxPrompt:
		r.addf("prompt", "it is longer than %d bytes; shorten it, and point to a file for the rest", MaxPrompt)
	case !isText(a.Prompt):
		r.addf("prompt", "it holds a control character; write plain text")
	case holdsSecret(a.Prompt):
		r.addf("prompt", "it seems to hold a secret, and prompts are shown to others; remove it, and revoke it")
	}
	if a.DailyCap < 1 || a.DailyCap > MaxDailyCap {
		r.addf("daily_cap", "found %d; write a whole number from 1 to %d", a.DailyCap, MaxDailyCap)
	}
	if a.Timeout < time.Second {
		r.addf("timeout", "a run needs time; write a duration such as 30m")
	}
	validateWords(a.Verdicts, r)
	validateHandoffs(a, agents, r)
}

const addStart = "give it one of event, workflow, mention or label"

// fault completes a sentence that starts with the target, or is empty if the start is valid.
func (s Start) fault() string {
	switch {
	case holdsSecret(s.Target):
		return "seems to be a secret; remove it, and revoke it"
	case s.Way == ByEvent && !eventForm.MatchString(s.Target):
		return "is not an event type; write up to 100 letters, digits and dashes, such as fix-qa-findings"
	case s.Way == ByWorkflow && !workflowForm.MatchString(s.Target):
		return "is not a workflow; write the name of a file in .github/workflows, such as qa.yml"
	case s.Way == ByMention && !mentionForm.MatchString(s.Target):
		return `is not a mention; write "@name" alone, and put any instructions in prompt`
	case s.Way == ByLabel && strings.HasPrefix(strings.ToLower(s.Target), "qa:"):
		return "starts with qa:, as qaloop's own labels do; choose another, such as run-qa"
	case s.Way == ByLabel && !isLabel(s.Target):
		return "is not a label that is safe to write; use up to 50 letters, digits, spaces and -_:./"
	}
	return ""
}

func isLabel(name string) bool {
	alphanumeric := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return utf8.ValidString(name) && utf8.RuneCountInString(name) <= maxLabel && strings.ContainsFunc(name, alphanumeric) &&
		!strings.ContainsFunc(name, func(r rune) bool {
			return !alphanumeric(r) && !unicode.In(r, unicode.So, unicode.M) && !strings.ContainsRune(" -_:./", r)
		})
}

func isText(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
}

func holdsSecret(text string) bool { return secret.Redact(text) != text }

func validateWords(words []Word, r report) {
	if len(words) > maxWords {
		r.addf("verdicts", "an agent declares at most %d verdicts; remove %d", maxWords, len(words)-maxWords)
		return
	}
	for i, w := range words {
		switch field := item("verdicts", i, "verdict"); {
		case !wordForm.MatchString(w.Verdict):
			r.addf(field, "%s is not one word; write one such as investigate or needs_design", quote(w.Verdict))
		case slices.ContainsFunc(words[:i], func(earlier Word) bool { return earlier.Verdict == w.Verdict }):
			r.addf(field, "%s is listed twice; keep one", quote(w.Verdict))
		case slices.Contains(standard, w.Verdict):
			r.addf(field, "every agent can conclude with %s; remove it from the list", quote(w.Verdict))
		}
		if utf8.RuneCountInString(w.When) > maxWhen || !isText(w.When) || holdsSecret(w.When) {
			r.addf(item("verdicts", i, "when"), "write plain text, at most %d characters long, with no secret", maxWhen)
		}
	}
}

func validateHandoffs(a Agent, agents []Agent, r report) {
	if len(a.Handoffs) > MaxHandoffs {
		r.addf("handoffs", "an agent has at most %d handoffs; remove %d", MaxHandoffs, len(a.Handoffs)-MaxHandoffs)
		return
	}
	conclusions := a.Conclusions()
	for i, h := range a.Handoffs {
		switch field := item("handoffs", i, "verdict"); {
		case h.Verdict == "":
			r.addf(field, "a handoff needs a verdict, such as fail")
		case !slices.Contains(conclusions, h.Verdict):
			r.addf(field, "%s is not one of the agent's verdicts; write one of %s, or declare it under verdicts", quote(h.Verdict), strings.Join(conclusions, ", "))
		}
		switch field, target := item("handoffs", i, "agent"), Find(agents, h.Agent); {
		case h.Agent == "":
			r.addf(field, "a handoff needs the agent that takes over")
		case target == nil:
			r.addf(field, "there is no agent %s; add it first, or correct the name", quote(h.Agent))
		case strings.EqualFold(h.Agent, a.Name):
			r.addf(field, "an agent cannot hand off to itself; name another")
		case target.Start.Way == "":
			r.addf(field, "%s has no start, so it cannot take over; %s", quote(target.Name), addStart)
		case slices.ContainsFunc(a.Handoffs[:i], func(earlier Handoff) bool {
			return earlier.Verdict == h.Verdict && strings.EqualFold(earlier.Agent, h.Agent)
		}):
			r.addf(field, "the handoff to %s on %s is listed twice; keep one", quote(target.Name), quote(h.Verdict))
		}
	}
}

// Warnings returns what is valid in agents, but unlikely to be meant.
func Warnings(agents []Agent) []Problem {
	var warnings []Problem
	for index, a := range agents {
		r := report{&warnings, index}
		if a.Forks && !a.OnPush {
			r.addf("forks", "it has no effect without a trigger; add trigger: push, or remove it")
		}
		for i, h := range a.Handoffs {
			if h.Verdict == "fail" && h.Cooldown > 0 {
				r.addf(item("handoffs", i, "cooldown"), "a second FAIL within %s would not start %s; write cooldown: 0s, since the attempt limit bounds this loop",
					FormatDuration(h.Cooldown), h.Agent)
			}
		}
	}
	return warnings
}
