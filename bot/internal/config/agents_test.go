package config

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/qaloop/qaloop/bot/internal/routing"
)

func TestAgents(t *testing.T) {
	got := mustParse(t, `
agents:
  - name: qa
    logins: "@qa-agent[Bot]"
    trigger: Push
    forks: yes
    start: {workflow: .github/workflows/qa.yml}
    verdicts: [{verdict: Investigate, when: the cause is unclear}, flaky]
    handoffs:
      - {verdict: FAIL, agent: Developer, cooldown: 0}
      - {verdict: investigate, agent: developer}
  - name: developer
    start: {mention: dev}
    prompt: |
      Fix only the findings.
      Then push.
    daily_cap: 5
    budget_usd: $12.50
    timeout: 1h 30m
`).Agents
	want := []routing.Agent{{
		Name: "qa", Logins: []string{"qa-agent[bot]"}, OnPush: true, Forks: true,
		Start: routing.Start{Way: routing.ByWorkflow, Target: "qa.yml"}, DailyCap: 50, Timeout: 30 * time.Minute,
		Verdicts: []routing.Word{{Verdict: "investigate", When: "the cause is unclear"}, {Verdict: "flaky"}},
		Handoffs: []routing.Handoff{
			{Verdict: "fail", Agent: "developer"},
			{Verdict: "investigate", Agent: "developer", Cooldown: 30 * time.Minute},
		},
	}, {
		Name: "developer", Start: routing.Start{Way: routing.ByMention, Target: "@dev"}, Prompt: "Fix only the findings.\nThen push.",
		DailyCap: 5, Budget: 12_500_000, Timeout: 90 * time.Minute,
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAgentsProblemsGiveTheirLine(t *testing.T) {
	const head = "agents:\n  - {name: dev, start: {event: fix}}\n  - name: qa\n"
	for rest, want := range map[string]string{
		"    handoffs:\n      - {verdict: pass, agent: dev}\n      - verdict: fail\n        agent: ops": `line 7: agents[1].handoffs[1].agent: there is no agent "ops"`,
		"    handoffs:\n      - verdict: fail":                                                          "line 5: agents[1].handoffs[0].agent: a handoff needs",
		"    start:\n      label: 'qa:run'":                                                             "line 5: agents[1].start.label:",
		"    start: qa.yml":                                                                             "line 4: agents.start: found \"qa.yml\"; write {event",
		"    trigger: push":                                                                             "line 3: agents[1].start:",
		"    timeout: 30":                                                                               `line 4: agents[1].timeout: "30" is not a duration`,
		"    handofs: []":                                                                               `line 4: agents: unknown key "handofs"; the nearest known key is "handoffs"`,
		"    verdicts: [{verdict: x, labels: y}]":                                                       `line 4: agents.verdicts: unknown key "labels"`,
		"  - name: QA":                                                                                  "line 4: agents[2].name: another agent",
		"    handoffs: [{verdict: fail, agents: dev}]":                                                  `the nearest known key is "agent"`,
	} {
		if _, err := Parse([]byte(head + rest)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", rest, err, want)
		}
	}
}
