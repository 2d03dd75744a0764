package loop

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/record"
	"github.com/qaloop/qaloop/bot/internal/routing"
)

// A Start is a run that is recorded as intended, and is to be started once the record is written.
type Start struct {
	// Entry is the run's, in the decision's record: how the start went is to be noted in it.
	Entry *record.Entry
	Agent routing.Agent
	// Cause is the document or decision that called for it. It is nil for a push.
	Cause *record.Entry
}

// request records a run: intended, or else with the limit that stops it.
func (e *evaluation) request(cause *record.Entry, run record.Run, cooldown time.Duration) {
	agent := routing.Find(e.agents, run.Agent)
	if agent == nil || e.tally.escalation != nil && run.Verdict != routing.Escalated {
		return
	}
	run.Agent, run.Cause = agent.Name, slices.Index(e.record.Log, cause)+1
	run.ID = fmt.Sprintf("%d-%d-%s-%s", e.pr.Ref.Number, len(e.tally.runs)+1, agent.Name, e.pr.Head.Short())
	// A rebuilt record counts from 1 again.
	if i := slices.IndexFunc(e.record.Log, func(entry *record.Entry) bool { return entry.Rebuilt != nil }); i >= 0 {
		run.ID += fmt.Sprintf("-%x", e.record.Log[i].At.Unix())
	}
	refusal := routing.Check(routing.Request{To: *agent, Depth: run.Depth, Cooldown: cooldown},
		e.usage(agent, run.From), e.config.Handoffs.MaxChain, e.pr.ReadAt)
	started := e.runsSinceDecision()
	runaway := agent.Start.Way != "" && refusal.Reason == "" && run.Verdict != routing.Escalated && started >= e.config.Handoffs.MaxRuns

	entry := &record.Entry{At: e.pr.ReadAt, Commit: e.pr.Head, Run: &run}
	switch {
	case agent.Start.Way == "":
		run.State, run.Reason = record.Skipped, agent.Name+" has no start in its configuration"
	case refusal.Skipped:
		run.State, run.Reason = record.Skipped, refusal.Reason
	case refusal.Reason != "":
		run.State, run.Reason = record.Capped, refusal.Reason
	case runaway:
		run.State, run.Reason = record.Capped, outOfRuns
	default:
		run.State = record.Intended
		e.out.Starts = append(e.out.Starts, Start{Entry: entry, Agent: *agent, Cause: cause})
	}
	e.enter(entry)
	if runaway {
		e.enter(&record.Entry{At: e.pr.ReadAt, Escalation: &record.Escalation{Runs: started}})
	}
}

// outOfRuns is the stored reason by which a retry finds the start to make up for.
const outOfRuns = "handoffs.max_runs is reached, so the pull request escalates"

func (e *evaluation) usage(agent *routing.Agent, from string) routing.Usage {
	usage := routing.Usage{Running: e.running(agent), Spent: e.tally.spent[agent.Name]}
	for _, entry := range e.tally.runs {
		if run := entry.Run; run.Agent == agent.Name && run.Counts() {
			if run.From == from && run.Verdict != byPush {
				usage.LastHandoff = entry.At
			}
			if e.pr.ReadAt.Sub(entry.At) < routing.Day {
				usage.Today++
			}
		}
	}
	return usage
}

// running reports whether an agent was started on this head, has posted nothing since, and has time left.
func (e *evaluation) running(agent *routing.Agent) bool {
	for _, entry := range slices.Backward(e.record.Log) {
		if run := entry.Run; run != nil && run.Agent == agent.Name && run.Counts() {
			return entry.Commit == e.pr.Head && !run.Abandoned && e.pr.ReadAt.Sub(entry.At) < agent.Timeout
		}
		if entry.Agent == agent.Name {
			return false
		}
	}
	return false
}

// A Crew is the agents that qaloop can start, and the runs that have not ended.
type Crew struct {
	Startable []string
	running   []*record.Entry
}

// Idle reports whether no agent is known to be at work. It heeds how the decision's own starts went.
func (c Crew) Idle() bool {
	return !slices.ContainsFunc(c.running, func(entry *record.Entry) bool { return entry.Run.Counts() && entry.Run.State != record.Unconfirmed })
}

func (e *evaluation) crew() Crew {
	var crew Crew
	for _, agent := range e.agents {
		if e.running(&agent) {
			crew.running = append(crew.running, e.lastRun(agent.Name, (*record.Run).Counts))
		}
		if agent.Start.Way != "" {
			crew.Startable = append(crew.Startable, agent.Name)
		}
	}
	return crew
}

// lastRun returns the agent's latest run on this head that matches, or nil.
func (e *evaluation) lastRun(agent string, matches func(*record.Run) bool) *record.Entry {
	for _, entry := range slices.Backward(e.tally.runs) {
		if entry.Run.Agent == agent && entry.Commit == e.pr.Head && matches(entry.Run) {
			return entry
		}
	}
	return nil
}

func anyRun(*record.Run) bool { return true }

// depthOf is the number of handoffs that led to an agent. A new head begins a new chain.
func (e *evaluation) depthOf(agent string) int {
	if last := e.lastRun(agent, (*record.Run).Counts); last != nil {
		return last.Run.Depth
	}
	return 0
}

func (e *evaluation) runsSinceDecision() int {
	runs := 0
	for _, entry := range e.record.Log {
		if entry.Decision != nil {
			runs = 0
		} else if entry.Run != nil && entry.Run.Counts() && entry.Run.Verdict != routing.Escalated {
			runs++
		}
	}
	return runs
}

func (e *evaluation) causeOf(entry *record.Entry) *record.Entry {
	if cause := entry.Run.Cause; cause >= 1 && cause <= len(e.record.Log) {
		return e.record.Log[cause-1]
	}
	return nil
}

// resumeRuns settles what an earlier evaluation left open. A run that it intended may or may not have been
// started, so it is never started again unasked. One that GitHub turned away for the moment is.
func (e *evaluation) resumeRuns(live bool) {
	for _, entry := range e.tally.runs {
		run, agent := entry.Run, routing.Find(e.agents, entry.Run.Agent)
		switch {
		case (run.State == record.Intended || run.State == record.Unconfirmed) && e.mentioned(run.ID):
			run.State, run.Reason = record.Started, ""
		case run.State == record.Intended:
			run.State, run.Reason = record.Unconfirmed, "qaloop was interrupted while starting it"
		case run.State != record.Waiting:
		case live && agent != nil && entry.Commit == e.pr.Head && (e.tally.escalation == nil || run.Verdict == routing.Escalated):
			run.State, run.Reason, entry.At = record.Intended, "", e.pr.ReadAt
			e.out.Starts = append(e.out.Starts, Start{Entry: entry, Agent: *agent, Cause: e.causeOf(entry)})
		default:
			run.State, run.Reason = record.Skipped, "it was no longer wanted when it could be started"
		}
	}
}

func (e *evaluation) mentioned(runID string) bool {
	return slices.ContainsFunc(e.pr.Comments, func(text pull.Comment) bool {
		return text.Author.Is(e.pr.Self) && strings.HasPrefix(text.Body, pull.StartMarker(runID))
	})
}

func (e *evaluation) agentNamed(name string) *routing.Agent {
	for i, agent := range e.agents {
		if slug(agent.Name) == slug(name) {
			return &e.agents[i]
		}
	}
	return nil
}

func (e *evaluation) agentNames() string {
	var names []string
	for _, agent := range e.agents {
		names = append(names, agent.Name)
	}
	return codeList(names, 10)
}

// agentOf names the agent that wrote a document: the one that it is signed by, if its author may be that
// agent; else the one that posts as its author or, of several, the one that is running.
func (e *evaluation) agentOf(p *posting) string {
	author, signed := p.text.Author, p.Role
	if p.Handoff != nil {
		signed = p.Handoff.From
	}
	if agent := e.agentNamed(signed); agent != nil && (len(agent.Logins) == 0 || listed(agent.Logins, author)) {
		return agent.Name
	}
	candidates := slices.DeleteFunc(slices.Clone(e.agents), func(agent routing.Agent) bool { return !listed(agent.Logins, author) })
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, func(agent routing.Agent) bool { return !e.running(&agent) })
	}
	if len(candidates) == 1 {
		return candidates[0].Name
	}
	return ""
}

// noteDeafAgents warns of agents that this account cannot wake: GitHub starts no workflow on what GITHUB_TOKEN does.
func (e *evaluation) noteDeafAgents() {
	for _, agent := range e.agents {
		way := agent.Start.Way
		if e.pr.Self.Is(pull.ActionsBot) && (way == routing.ByMention || way == routing.ByLabel) && e.lastRun(agent.Name, (*record.Run).Counts) != nil {
			e.warn(&record.Entry{}, fmt.Sprintf("`%s` is started by a %s, and one made with GITHUB_TOKEN starts no workflow. If the agent is a workflow, "+
				"start it by `workflow` or `event`, or give qaloop an App's token.", agent.Name, way))
		}
	}
}
