package event

import (
	"errors"
	"strings"

	"github.com/qaloop/qaloop/bot/internal/pull"
)

func (e *Event) readGroup(p *payload) error {
	if p.Action != "checks_requested" {
		e.Reason = "the merge group asks for no check"
		return nil
	}
	branch := func(ref string) string { return strings.TrimPrefix(ref, "refs/heads/") }
	g := p.MergeGroup
	e.Group = &pull.Group{Repo: e.Repo, Head: sha(g.HeadSHA), Branch: branch(g.HeadRef), Base: branch(g.BaseRef)}
	if e.Group.Head == "" || e.Group.Base == "" {
		return errors.New("it lacks the group's commit or its base")
	}
	e.Reason = "the event is about a merge group"
	return nil
}
