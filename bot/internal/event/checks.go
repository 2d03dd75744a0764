package event

import "github.com/qaloop/qaloop/bot/internal/pull"

// A Check is a check run, a commit status or a workflow run that has begun or ended.
type Check struct {
	Name   string
	Commit pull.SHA
}

// A run is what a check run and a workflow run share.
type run struct {
	Name    string
	HeadSHA string `json:"head_sha"`
}

func (e *Event) readCheckRun(p *payload) error {
	if p.Action != "created" && p.Action != "completed" {
		e.Reason = "the check neither began nor ended"
		return nil
	}
	return e.check(p.CheckRun.Name, p.CheckRun.HeadSHA)
}

func (e *Event) readWorkflowRun(p *payload) error {
	return e.check(p.WorkflowRun.Name, p.WorkflowRun.HeadSHA)
}

func (e *Event) readStatus(p *payload) error { return e.check(p.Context, p.SHA) }

func (e *Event) check(name, commit string) error {
	e.Reason = "a check matters only to a pull request that cites it"
	if head := sha(commit); head != "" {
		e.Check = &Check{Name: name, Commit: head}
	}
	return nil
}
