package verdicts

import (
	"slices"
	"strings"

	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// A Chain is a standard order of agents for one kind of work.
type Chain struct {
	Name  string `json:"name"`
	Steps []Step `json:"steps"`
}

// A Step is one place in a chain.
type Step struct {
	Agents []string `json:"agents"`
	// Parallel means that the agents work at once, and OneOf that only one of them does.
	Parallel bool `json:"parallel,omitempty"`
	OneOf    bool `json:"one_of,omitempty"`
	// Optional means that any of the agents may be left out.
	Optional bool `json:"optional,omitempty"`
}

// Chains lists the standard chains.
func Chains() []Chain {
	then := func(agent string) Step { return Step{Agents: []string{agent}} }
	maybe := func(agent string) Step { return Step{Agents: []string{agent}, Optional: true} }
	return []Chain{
		{"feature", []Step{
			then("pair-programmer"), then("tdd-guide"), maybe("implementer"), then("code-reviewer"),
			{Agents: []string{"api-guardian", "security-reviewer", "ux-reviewer"}, Parallel: true, Optional: true},
		}},
		{"production-bug", []Step{then("debug-detective"), then("tdd-guide"), maybe("refactor-cleaner")}},
		{"refactor", []Step{then("code-explorer"), then("refactor-cleaner"), then("tdd-guide"), then("code-reviewer")}},
		{"performance", []Step{then("performance-optimizer"), then("tdd-guide"), then("code-reviewer")}},
		{"api-change", []Step{then("api-guardian"), then("pair-programmer"), then("tdd-guide"), then("doc-updater")}},
		{"security-audit", []Step{then("security-reviewer"), then("tdd-guide"), then("release-captain")}},
		{"open-source", []Step{then("opensource-forker"), then("opensource-sanitizer"), then("opensource-packager"), then("release-captain")}},
		{"migration", []Step{then("migration-guide"), then("pair-programmer"), then("tdd-guide"), then("pr-test-analyzer")}},
		{"broken-build", []Step{then("build-error-resolver"), {Agents: []string{"dependency-doctor", "env-debugger", "debug-detective"}, OneOf: true}}},
		{"flaky-ci", []Step{then("flake-hunter"), then("tdd-guide"), maybe("release-captain")}},
		{"git-rescue", []Step{then("git-rescue"), maybe("release-captain")}},
	}
}

var chains = Chains()

// String gives the steps in order, with the optional ones in brackets.
func (c Chain) String() string {
	steps := make([]string, len(c.Steps))
	for i, step := range c.Steps {
		agents := slices.Clone(step.Agents)
		for j, agent := range agents {
			if step.Optional {
				agents[j] = "[" + agent + "]"
			}
		}
		if steps[i] = strings.Join(agents, ", "); step.Parallel {
			steps[i] = "in parallel " + steps[i]
		} else if step.OneOf {
			steps[i] = "one of " + steps[i]
		}
	}
	return strings.Join(steps, " → ")
}

var dispatchers = words.NewSet("orchestrator, user, human, maintainer")

// Allows reports whether a handoff keeps to the chain. It may skip only optional steps. It may also enter the
// chain at any step, go back, return to whoever dispatched the work, or leave once no step is required.
func (c Chain) Allows(from, to string) bool {
	place := func(agent string) int {
		return slices.IndexFunc(c.Steps, func(s Step) bool {
			return slices.ContainsFunc(s.Agents, func(a string) bool { return sameAgent(a, agent) })
		})
	}
	start, end := place(from), place(to)
	switch {
	case dispatchers.In(split(to)), end >= 0 && (start < 0 || end <= start):
		return true
	case end < 0:
		end = len(c.Steps)
	}
	return !slices.ContainsFunc(c.Steps[start+1:end], func(s Step) bool { return !s.Optional })
}

// readChain returns the standard chain that a handoff names, if it names one.
func readChain(lines []*line) string {
	value := strings.ReplaceAll(fieldValue(lines, chainLabels), "–", "-")
	named := strings.TrimSuffix(strings.TrimPrefix(split(value).FromWord().Clause().Key(), "the "), " chain")
	for _, c := range chains {
		if named != "" && sameAgent(c.Name, named) {
			return c.Name
		}
	}
	return ""
}
