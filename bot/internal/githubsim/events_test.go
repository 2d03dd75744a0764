package githubsim_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/qaloop/qaloop/bot/internal/githubsim"
)

// event returns the latest event with a name such as "issues.edited".
func (w world) event(name string) githubsim.Event {
	w.t.Helper()
	for _, event := range slices.Backward(w.gh.Events()) {
		if event.String() == name {
			return event
		}
	}
	w.t.Fatalf("no %s among %v", name, w.gh.Events())
	return githubsim.Event{}
}

func (w world) payload(name string) answer {
	w.t.Helper()
	return answer{body: w.event(name).Payload()}
}

func TestPayloadsShowTheMomentOfTheirAct(t *testing.T) {
	w := newWorld(t, githubsim.RepoOptions{Files: map[string]string{"a": "1", "b": "2"}})
	first := w.pr.Head()
	second := w.pr.Push("dev")
	comment := w.pr.Comment("reviewer", "one")
	comment.Edit("maintainer", "two")
	comment.Delete("dev")
	review := w.pr.Review("reviewer", githubsim.ChangesRequested, "no")
	review.Edit("reviewer", "never")
	w.pr.Retarget("dev", "release")
	w.pr.SetDraft("dev", true)
	w.pr.SetDraft("dev", false)
	w.repo.Push("maintainer", "main", githubsim.Commit{Files: map[string]string{"a": "3"}, Rename: map[string]string{"b": "c"}})

	w.has(w.payload("pull_request.opened"), "pull_request.head.sha", first)
	w.has(w.payload("pull_request.synchronize"), "before", first, "after", second, "pull_request.updated_at", "2026-01-05T09:00:03Z")
	w.has(w.payload("issue_comment.created"), "comment.body", "one", "issue.pull_request.html_url", w.pr.URL())
	w.has(w.payload("issue_comment.edited"), "changes.body.from", "one", "comment.user.login", "reviewer", "sender.login", "maintainer")
	w.has(w.payload("issue_comment.deleted"), "comment.body", "two", "sender.login", "dev")
	w.has(w.payload("pull_request_review.edited"), "review.state", "changes_requested", "review.commit_id", second, "changes.body.from", "no")
	w.has(w.payload("pull_request.edited"), "changes.base.ref.from", "main", "pull_request.base.ref", "release")
	w.has(w.payload("push"), "ref", "refs/heads/main", "commits.0.added", "[c]", "commits.0.modified", "[a]", "commits.0.removed", "[b]")
}

func TestAWorkflowsWritesStartNoWorkflow(t *testing.T) {
	w := newWorld(t, githubsim.RepoOptions{})
	equal(t, fmt.Sprint(w.gh.TakeEvents()), "[push pull_request.opened]")
	for token, want := range map[*githubsim.Token]bool{w.repo.ActionsToken(nil): false, w.gh.UserToken("dev"): true} {
		w.as(token).want(http.StatusCreated, "POST "+shop+"/issues/1/comments", `{"body": "hello"}`)
		events := w.gh.TakeEvents()
		equal(t, fmt.Sprint(events), "[issue_comment.created]")
		equal(t, events[0].StartsWorkflows(), want)
	}
}

func TestTheClock(t *testing.T) {
	w := newWorld(t, githubsim.RepoOptions{})
	start := w.gh.Now()
	w.pr.Comment("dev", "one")
	w.gh.HoldClock(true)
	w.pr.Comment("dev", "two")
	w.gh.Advance(time.Minute + time.Millisecond)
	equal(t, w.gh.Now().Sub(start), 61*time.Second)
	equal(t, w.get(shop).header.Get("Date"), "Mon, 05 Jan 2026 09:01:03 GMT")
}
