package loop

import (
	"fmt"
	"strings"

	"github.com/qaloop/qaloop/bot/internal/record"
	"github.com/qaloop/qaloop/bot/internal/routing"
)

// rerun is the command that starts an agent again.
func (e *evaluation) rerun(name string) (*record.Rerun, string) {
	agent := e.agentNamed(strings.Trim(name, ` ."'`))
	switch {
	case len(e.agents) == 0:
		return nil, "no agents are configured here."
	case agent == nil:
		return nil, fmt.Sprintf("no agent has that name. Post it again with one of %s.", e.agentNames())
	}
	usage, last := e.usage(agent, ""), e.lastRun(agent.Name, (*record.Run).Counts)
	switch exhausted := agent.Exhausted(usage.Today, usage.Spent); {
	case agent.Start.Way == "":
		return nil, fmt.Sprintf("`%s` has no `start` in its configuration. Add one first.", agent.Name)
	case exhausted != "":
		return nil, exhausted + ". Raise that limit first."
	case usage.Running && last.Run.State != record.Unconfirmed:
		return nil, fmt.Sprintf("`%s` is already running. Post it again after its timeout of %s.", agent.Name, agent.Timeout)
	}
	if e.haltedByEscalation(agent.Name) {
		return nil, "this pull request is escalated, so a maintainer must decide first."
	}
	return &record.Rerun{Agent: agent.Name}, ""
}

func (e *evaluation) routeRerun(rerun *record.Entry) {
	last := e.lastRun(rerun.Rerun.Agent, anyRun)
	switch {
	case e.haltedByEscalation(rerun.Rerun.Agent): // it came after the command, in the same evaluation
	case last == nil:
		e.request(rerun, record.Run{Agent: rerun.Rerun.Agent, Verdict: byRerun, Depth: 1}, 0)
	default:
		if unconfirmed := e.lastRun(last.Run.Agent, (*record.Run).Counts); unconfirmed != nil && unconfirmed.Run.State == record.Unconfirmed {
			unconfirmed.Run.Abandoned = true
		}
		e.requestAgain(last)
	}
}

// haltedByEscalation reports whether an escalation forbids starting an agent again. One that it started itself is free.
func (e *evaluation) haltedByEscalation(agent string) bool {
	last := e.lastRun(agent, anyRun)
	return e.tally.escalation != nil && (last == nil || last.Run.Verdict != routing.Escalated)
}
