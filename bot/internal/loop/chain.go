package loop

import (
	"fmt"
	"slices"

	"github.com/qaloop/qaloop/bot/internal/record"
	"github.com/qaloop/qaloop/verdicts"
)

// A post is an agent's place among nested dispatches.
type post struct {
	depth int
	// under are the agents that it works for, nearest last.
	under []string
}

// missteps follows the handoffs from one comment to the next, which the reader of one text cannot.
func (e *evaluation) missteps() map[*record.Entry][]misstep {
	found := map[*record.Entry][]misstep{}
	posts := map[string]post{}
	var chain verdicts.Chain
	for _, entry := range e.currentThread() {
		h := entry.Handoff
		if h == nil || h.From == "" {
			continue
		}
		if h.Scoped {
			found[entry] = e.followDepth(h, posts)
		}
		for _, to := range h.To {
			if len(e.agents) > 0 && e.agentNamed(to) == nil {
				found[entry] = append(found[entry], misstep{verdicts.RuleUnknownAgent,
					quote(to) + " is not a configured agent, so nothing starts", e.advice()})
			}
			if h.Chain == "" && inChain(chain, h.From) && !chain.Allows(h.From, to) {
				found[entry] = append(found[entry], misstep{verdicts.RuleOffChain, fmt.Sprintf(
					"%s to %s leaves the chain %s that an earlier handoff named, which is %s", quote(h.From), quote(to), chain.Name, chain),
					"follow it, or name another"})
			}
		}
		if i := slices.IndexFunc(chains, func(c verdicts.Chain) bool { return c.Name == h.Chain }); i >= 0 {
			chain = chains[i]
		}
	}
	return found
}

func (e *evaluation) checkChain() {
	missteps := e.missteps()
	for _, entry := range e.tally.thread {
		for _, misstep := range missteps[entry] {
			if !e.replaced(entry) {
				e.flag(entry, misstep)
			}
		}
	}
}

// outOfStep reports whether a handoff's place in the thread is an error.
func (e *evaluation) outOfStep(entry *record.Entry) bool {
	return slices.ContainsFunc(e.missteps()[entry], func(m misstep) bool { return e.level(m.rule) == verdicts.Error })
}

var chains = verdicts.Chains()

func inChain(chain verdicts.Chain, agent string) bool {
	return slices.ContainsFunc(chain.Steps, func(step verdicts.Step) bool {
		return slices.ContainsFunc(step.Agents, func(name string) bool { return slug(name) == slug(agent) })
	})
}

// followDepth checks a dispatch against its sender's depth. A sender that the thread has not met may have
// been dispatched elsewhere, so it is taken at its word.
func (e *evaluation) followDepth(h *record.Handoff, posts map[string]post) []misstep {
	from, limit := slug(h.From), e.config.Handoffs.MaxNesting
	sender, met := posts[from]
	if !met {
		sender = post{depth: max(1, h.Depth-1)}
		posts[from] = sender
	}
	dispatched := false
	for _, to := range h.To {
		// A hand-back adds nothing.
		if to = slug(to); to != from && !slices.Contains(sender.under, to) {
			posts[to], dispatched = post{sender.depth + 1, append(slices.Clone(sender.under), from)}, true
		}
	}
	switch {
	case !dispatched || h.Depth > limit: // the reader has reported that
	case sender.depth >= limit:
		return []misstep{{verdicts.RuleDepthExceeded, fmt.Sprintf(
			"%s is at depth %d of %d (handoffs.max_nesting), and cannot dispatch", quote(h.From), sender.depth, limit),
			"its sender does the work itself and posts a return, or returns BLOCKED"}}
	case h.Depth != 0 && h.Depth != sender.depth+1:
		return []misstep{{verdicts.RuleDepthMiscounted, fmt.Sprintf(
			"the handoff says depth %d, but %s is at depth %d", h.Depth, quote(h.From), sender.depth),
			fmt.Sprintf("write %d/%d", sender.depth+1, limit)}}
	}
	return nil
}

func (e *evaluation) advice() string {
	if advisor := e.config.Handoffs.Advisor; advisor != "" {
		return "ask " + quote(advisor) + " which agent fits"
	}
	return "hand off to one of " + e.agentNames()
}
