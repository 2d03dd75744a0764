package routing

import (
	"slices"

	"github.com/qaloop/qaloop/verdicts"
)

// Chain returns the changes that add a standard chain to agents, each target before those that hand off to
// it. Every required step hands off to the next on done and on pass. An optional step, or one of several, is
// only declared: a handoff document chooses it. An agent with no start gets an event of its own name, and
// keeps whatever else it has.
func Chain(agents []Agent, chain verdicts.Chain) []Spec {
	var specs []Spec
	var next []string
	for _, step := range slices.Backward(chain.Steps) {
		required := !step.Optional && !step.OneOf
		for _, name := range step.Agents {
			agent := fresh(name)
			if known := Find(agents, name); known != nil {
				agent = *known
			}
			spec := Spec{Name: agent.Name}
			if agent.Start.Way == "" {
				spec.Start = &StartSpec{Event: name}
			}
			if required && len(next) > 0 {
				spec.Handoffs = agent.handingOffTo(next)
			}
			specs = append(specs, spec)
		}
		if required {
			next = step.Agents
		}
	}
	return specs
}

// handingOffTo returns the agent's handoffs, with those to the targets that it lacks.
func (a Agent) handingOffTo(targets []string) []HandoffSpec {
	handoffs := a.Spec().Handoffs
	for _, target := range targets {
		for _, verdict := range []string{"done", "pass"} {
			if !slices.ContainsFunc(handoffs, func(h HandoffSpec) bool { return h.Verdict == verdict && word(h.Agent) == target }) {
				handoffs = append(handoffs, HandoffSpec{Verdict: verdict, Agent: target})
			}
		}
	}
	return handoffs
}
