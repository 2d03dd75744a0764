package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/qaloop/qaloop/bot/internal/routing"
)

// readAgents takes in the file's shape, and leaves the rules to package routing.
func (c *Config) readAgents(v value) {
	known := len(v.problems)
	var specs []routing.Spec
	for _, item := range v.items() {
		agent := agentReader{lines: fieldLines{"": item.line}}
		item.record(agent.keys())
		specs, v.agentLines = append(specs, agent.Spec), append(v.agentLines, agent.lines)
	}
	if len(v.problems) > known {
		return // A misspelled key would come back as a missing one.
	}
	var err error
	c.Agents, err = routing.Build(specs)
	if invalid, ok := errors.AsType[*routing.Invalid](err); ok {
		for _, problem := range invalid.Problems {
			v.problems = append(v.problems, v.place(problem))
		}
	}
}

// fieldLines gives the line of each field that an agent sets, by its name in a [routing.Problem].
type fieldLines map[string]int

// place puts a problem on its field's line, or where the field is left out, on that of what should hold it.
func (r *reader) place(problem routing.Problem) Problem {
	lines, field := r.agentLines[problem.Index], problem.Field
	for lines[field] == 0 && field != "" {
		field = field[:max(strings.LastIndexAny(field, ".["), 0)]
	}
	return *problemf(lines[field], "agents[%d].%s", problem.Index, problem)
}

// An agentReader reads one entry of the list.
type agentReader struct {
	routing.Spec
	lines fieldLines
}

func (a *agentReader) keys() []key {
	return a.noting("", []key{
		{name: "name", read: text(&a.Name)},
		{name: "logins", read: list(&a.Logins, account(people|bots))},
		{name: "trigger", read: optional(&a.Trigger, text)},
		{name: "forks", read: optional(&a.Forks, boolean)},
		{name: "start", read: a.readStart},
		{name: "prompt", read: optional(&a.Prompt, prose)},
		{name: "daily_cap", read: optional(&a.DailyCap, func(n *int) func(value) { return number(n, routing.MaxDailyCap) })},
		{name: "budget_usd", read: optional(&a.BudgetUSD, func(n *json.Number) func(value) { return text((*string)(n)) })},
		{name: "timeout", read: optional(&a.Timeout, text)},
		{name: "verdicts", read: a.readVerdicts},
		{name: "handoffs", read: a.readHandoffs},
	})
}

// noting makes keys note their lines as they are read.
func (a *agentReader) noting(prefix string, keys []key) []key {
	for i, k := range keys {
		keys[i].read = func(v value) {
			a.lines[prefix+k.name] = v.line
			k.read(v)
		}
	}
	return keys
}

func (a *agentReader) readStart(v value) {
	if _, ok := v.node.(*ast.MappingNode); !ok {
		v.wrong(`{event: NAME}, {workflow: FILE}, {mention: "@name"} or {label: NAME}`)
		return
	}
	a.Start = new(routing.StartSpec)
	v.section(a.noting("start.", []key{
		{name: "event", read: text(&a.Start.Event)},
		{name: "workflow", read: text(&a.Start.Workflow)},
		{name: "mention", read: text(&a.Start.Mention)},
		{name: "label", read: text(&a.Start.Label)},
	}))
}

func (a *agentReader) readVerdicts(v value) {
	for i, item := range v.items() {
		var word routing.WordSpec
		a.entry(fmt.Sprintf("verdicts[%d]", i), item, []key{
			{name: "verdict", read: text(&word.Verdict)},
			{name: "when", read: prose(&word.When)},
		})
		a.Verdicts = append(a.Verdicts, word)
	}
}

func (a *agentReader) readHandoffs(v value) {
	for i, item := range v.items() {
		var handoff routing.HandoffSpec
		a.entry(fmt.Sprintf("handoffs[%d]", i), item, []key{
			{name: "verdict", read: text(&handoff.Verdict)},
			{name: "agent", read: text(&handoff.Agent)},
			{name: "cooldown", read: text(&handoff.Cooldown)},
		})
		a.Handoffs = append(a.Handoffs, handoff)
	}
}

func (a *agentReader) entry(field string, item value, keys []key) {
	a.lines[field] = item.line
	item.record(a.noting(field+".", keys))
}

// optional reads a setting that is nil where it is left out.
func optional[T any](into **T, read func(*T) func(value)) func(value) {
	return func(v value) {
		*into = new(T)
		read(*into)(v)
	}
}

// prose reads text that may run over several lines.
func prose(into *string) func(value) {
	return func(v value) {
		var ok bool
		if *into, ok = v.scalar(); !ok {
			v.wrong(`text, in quotes or after "|" if it holds a colon or a bracket`)
		}
	}
}
