package loop

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/qaloop/qaloop/bot/internal/record"
	"github.com/qaloop/qaloop/bot/internal/routing"
	"github.com/qaloop/qaloop/verdicts"
)

// What starts a run besides an agent's verdict.
const (
	byPush    = "push"
	byHandoff = "handoff"
	byGate    = "gate"
	byRetry   = "retry"
	byRerun   = "rerun"
)

// route starts what the new entries call for. An entry is routed once, and its runs are recorded in the
// same write as the fact that it was, so no repeat of an event can start anything twice.
func (e *evaluation) route() {
	live := len(e.agents) > 0 && !e.pr.Closed && e.configErr == nil && e.tally.rebuilt == nil && !e.overridden() && e.exemption() == ""
	e.resumeRuns(live)
	// Routing adds to the log, and an escalation that it adds must be routed too.
	for i := 0; i < len(e.record.Log) || live && e.routePush(); i++ {
		entry := e.record.Log[i]
		if !entry.Unrouted || live && e.unfinished(entry) {
			continue
		}
		entry.Unrouted = false
		if live && (e.tally.escalation == nil || entry == e.tally.escalation || entry.Rerun != nil) {
			e.routeEntry(entry)
		}
	}
}

// unfinished reports whether a document may yet come to start something: its evidence is awaited, or it
// is a handoff that its author was told to correct.
func (e *evaluation) unfinished(entry *record.Entry) bool {
	if h := entry.Handoff; h != nil {
		return e.standing[entry] != nil && !e.replaced(entry) && (!h.Complete || len(entry.Errors) > 0 || e.outOfStep(entry))
	}
	return entry.Unproven && e.onHead(entry)
}

func (e *evaluation) routeEntry(entry *record.Entry) {
	switch {
	case entry.Escalation != nil && entry == e.tally.escalation:
		e.fireAll(entry, routing.Escalated, routing.Escalated)
	case entry.Decision != nil && entry.Decision.Action == record.Retry:
		e.routeRetry(entry)
	case entry.Rerun != nil:
		e.routeRerun(entry)
	case entry.Verdict != nil && e.isTheWord(entry):
		e.fire(entry, cmp.Or(entry.Verdict.Word, string(entry.Verdict.Result)))
	case entry.Gate != nil && e.gatePassesHead(entry):
		for _, next := range e.standing[entry].Gate.NextAgents {
			if slug(next.Priority) == "immediate" {
				e.handOff(entry, byGate, entry.Agent, next.Name)
			}
		}
	case e.standing[entry] == nil || len(entry.Errors) > 0:
	case entry.Return != nil && slices.Contains(e.latestReturns(), entry):
		e.fire(entry, string(entry.Return.Status))
	case entry.Handoff != nil && entry.Handoff.Complete && !e.outOfStep(entry):
		e.routeHandoff(entry)
	}
}

// routeHandoff starts those that a handoff names. One that is read late starts nobody who has acted on it
// already, and one from long ago, as in a thread that is older than qaloop's record, nobody at all.
func (e *evaluation) routeHandoff(entry *record.Entry) {
	if entry.Commit != e.pr.Head && e.pr.ReadAt.Sub(e.standing[entry].writtenAt()) > routing.Day {
		return
	}
	from := entry.Agent
	if sender := e.agentNamed(entry.Handoff.From); sender != nil {
		from = sender.Name
	}
	for _, to := range entry.Handoff.To {
		overtaken := slices.ContainsFunc(e.record.Log, func(other *record.Entry) bool {
			again := other.Handoff != nil && sameSender(other, entry) && addressedTo(other, to)
			return (again || other.Agent != "" && slug(other.Agent) == slug(to)) && e.follows(other, entry)
		})
		if !overtaken {
			e.handOff(entry, byHandoff, from, to)
		}
	}
}

// isTheWord reports whether a verdict is about the head, and nothing has overtaken it.
func (e *evaluation) isTheWord(entry *record.Entry) bool {
	if entry.Verdict.Result == verdicts.Pass {
		return e.coversHead(entry) && !slices.ContainsFunc(entry.Verdict.Tasks, func(number int) bool {
			return slices.ContainsFunc(e.tally.task(number).open, func(objection *record.Entry) bool { return e.sameReviewer(objection, entry) })
		})
	}
	if len(entry.Verdict.Tasks) == 0 {
		return e.onHead(entry) && !e.replaced(entry)
	}
	return e.onHead(entry) && !e.retired(entry) && slices.Contains(e.tally.task(entry.Verdict.Tasks[0]).open, entry)
}

// fire follows the handoffs that a document's agent has for its verdict.
func (e *evaluation) fire(cause *record.Entry, verdict string) {
	if from := routing.Find(e.agents, cause.Agent); from != nil {
		for _, handoff := range from.Handoffs {
			if handoff.Verdict == verdict {
				e.request(cause, record.Run{Agent: handoff.Agent, From: from.Name, Verdict: verdict, Depth: e.depthOf(from.Name) + 1}, handoff.Cooldown)
			}
		}
	}
}

// fireAll is fire for what concerns the whole pull request. It follows the handoffs of the agents whose
// FAILs are open or, where those have none, of every agent. It begins a new chain, and knows no cooldown.
func (e *evaluation) fireAll(cause *record.Entry, verdict, by string) {
	senders := slices.DeleteFunc(slices.Clone(e.agents), func(agent routing.Agent) bool {
		return !slices.ContainsFunc(agent.Handoffs, func(handoff routing.Handoff) bool { return handoff.Verdict == verdict })
	})
	failed := slices.DeleteFunc(slices.Clone(senders), func(agent routing.Agent) bool {
		return !slices.ContainsFunc(e.openFails(), func(fail *record.Entry) bool { return fail.Agent == agent.Name })
	})
	if len(failed) > 0 {
		senders = failed
	}
	var started []string
	for _, from := range senders {
		for _, handoff := range from.Handoffs {
			if handoff.Verdict == verdict && !slices.Contains(started, handoff.Agent) {
				started = append(started, handoff.Agent)
				e.request(cause, record.Run{Agent: handoff.Agent, From: from.Name, Verdict: by, Depth: 1}, 0)
			}
		}
	}
}

func (e *evaluation) openFails() []*record.Entry {
	var fails []*record.Entry
	for _, t := range e.tally.activeTasks() {
		for _, objection := range t.open {
			if objection.Verdict.Result == verdicts.Fail {
				fails = append(fails, objection)
			}
		}
	}
	return fails
}

// handOff starts the agent that a document names, under the cooldown that the wiring gives that pair.
func (e *evaluation) handOff(cause *record.Entry, by, from, to string) {
	target := e.agentNamed(to)
	if target == nil || target.Name == from {
		return
	}
	cooldown := routing.DefaultCooldown
	if sender := routing.Find(e.agents, from); sender != nil {
		if i := slices.IndexFunc(sender.Handoffs, func(h routing.Handoff) bool { return strings.EqualFold(h.Agent, target.Name) }); i >= 0 {
			cooldown = sender.Handoffs[i].Cooldown
		}
	}
	e.request(cause, record.Run{Agent: target.Name, From: from, Verdict: by, Depth: e.depthOf(from) + 1}, cooldown)
}

// routeRetry takes up the work where it stopped: with the start that max_runs held back, or else the fix.
// If a fix was pushed meanwhile, it is for the agents that a push starts to test it first.
func (e *evaluation) routeRetry(retry *record.Entry) {
	for _, run := range e.tally.runs {
		if run.Run.Reason == outOfRuns && e.lastRun(run.Run.Agent, anyRun) == run {
			e.requestAgain(run)
			return
		}
	}
	fails := e.openFails()
	tested := slices.ContainsFunc(e.agents, func(agent routing.Agent) bool { return agent.OnPush })
	if slices.ContainsFunc(fails, e.onHead) || len(fails) > 0 && !tested {
		e.fireAll(retry, string(verdicts.Fail), byRetry)
	}
}

// requestAgain repeats a run at a person's wish, so that neither the cooldown nor the chain holds it back.
func (e *evaluation) requestAgain(entry *record.Entry) {
	run := entry.Run
	e.request(e.causeOf(entry), record.Run{Agent: run.Agent, From: run.From, Verdict: run.Verdict, Depth: min(run.Depth, 1)}, 0)
}

// routePush starts one agent that a new head calls for, and reports whether there was one. A head that the
// agent has spoken on, or that is the same change as one it has passed, needs no run.
func (e *evaluation) routePush() bool {
	if e.tally.escalation != nil {
		return false
	}
	for _, agent := range e.agents {
		if !agent.OnPush || e.pr.Fork && !agent.Forks {
			continue
		}
		served := slices.ContainsFunc(e.record.Log, func(entry *record.Entry) bool {
			if entry.Run != nil {
				recent := !entry.At.Before(e.pr.ReadAt) || !e.retargetedSince(entry.At.Add(time.Second))
				return entry.Run.Agent == agent.Name && entry.Commit == e.pr.Head && recent
			}
			if entry.Rebuilt != nil {
				// The lost record may have held a run for this head.
				return slices.Contains(entry.Rebuilt.Labels, routedLabel) && !entry.At.Before(e.heads.current().By)
			}
			return entry.Agent == agent.Name && entry.Verdict != nil && !e.retargetedSince(entry.At) &&
				(entry.Commit == e.pr.Head || entry.Verdict.Result == verdicts.Pass && e.coversHead(entry))
		})
		if !served {
			e.request(nil, record.Run{Agent: agent.Name, Verdict: byPush}, 0)
			return true
		}
	}
	return false
}
