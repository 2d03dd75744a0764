package forge_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/qaloop/qaloop/bot/internal/forge"
	"github.com/qaloop/qaloop/bot/internal/githubsim"
	"github.com/qaloop/qaloop/bot/internal/pull"
)

var report = forge.NewIssue{Title: "QA failed", Body: marker + "\nReport", Marker: marker, Labels: []string{"qa-escalation"}, Assignees: []string{"maintainer"}}

// work makes every kind of write, and checks that each took effect once.
func (w *world) work() {
	t, ctx := w.t, w.t.Context()
	t.Helper()
	command := w.pr.Comment("maintainer", "/qa retry")
	review := w.pr.Review("maintainer", githubsim.Commented, "/qa override")
	w.pr.Label("dev", "qa:needs a/look")

	s := w.snapshot()
	check(t, w.SetStatus(ctx, shop, s.Head, green))
	id := must(w.CreateComment(ctx, shop, 1, self, "Summary\r\n"))(t)
	check(t, w.EditComment(ctx, shop, id, "Summary, updated"))
	check(t, w.AddLabels(ctx, first, []string{"qa:attempt-1", "qa:escalated"}))
	check(t, w.RemoveLabel(ctx, first, "qa:needs a/look"))
	check(t, w.RemoveLabel(ctx, first, "absent"))
	check(t, w.React(ctx, shop, s.Comments[1], pull.Accepted))
	check(t, w.React(ctx, shop, s.Comments[2], pull.Refused))
	created := must(w.CreateIssue(ctx, shop, self, report))(t)
	must(w.CreateComment(ctx, shop, created.Number, self, "Retried."))(t)
	check(t, w.EditIssue(ctx, shop, created.Number, forge.IssueChange{Title: new("QA failed twice"), Open: new(false)}))

	equal(t, "status", w.pr.Status("qaloop").Description, green.Description)
	equal(t, "comments", bodies(w.pr.Comments()), []string{"/qa retry", "Summary, updated"})
	equal(t, "labels", w.pr.Labels(), []string{"qa:attempt-1", "qa:escalated"})
	equal(t, "the comment's reactions", command.Reactions(), []githubsim.Reaction{{By: string(self), Content: "+1"}})
	equal(t, "the review's reactions", review.Reactions(), []githubsim.Reaction{{By: string(self), Content: "confused"}})
	if n := len(w.repo.Issues()); n != 1 {
		t.Fatalf("%d issues, want one", n)
	}
	issue := w.repo.Issues()[0]
	equal(t, "the issue as created", created, pull.Issue{Number: issue.Number(), URL: issue.URL(), Open: true, Body: report.Body})
	equal(t, "its title and body", []string{issue.Title(), issue.Body()}, []string{"QA failed twice", report.Body})
	equal(t, "its labels and assignees", append(issue.Labels(), issue.Assignees()...), []string{"qa-escalation", "maintainer"})
	equal(t, "its comments", bodies(issue.Comments()), []string{"Retried."})
	equal(t, "open", issue.IsOpen(), false)
}

func bodies(comments []*githubsim.Comment) (bodies []string) {
	for _, c := range comments {
		bodies = append(bodies, c.Body())
	}
	return bodies
}

func TestEveryRequestFailingInTurn(t *testing.T) {
	sound := newWorld(t)
	sound.work()
	for name, fault := range map[string]githubsim.Fault{
		"502 before":      {Status: 502},
		"502 after":       {Status: 502, After: true},
		"dropped before":  {Drop: true},
		"dropped after":   {Drop: true, After: true},
		"twice after":     {Drop: true, After: true, Times: 2},
		"429":             {Status: 429, RetryAfter: 5 * time.Second},
		"secondary limit": {Secondary: true},
	} {
		for i, request := range sound.gh.Requests() {
			t.Run(name+"/"+request.String(), func(t *testing.T) {
				w := newWorld(t)
				fault.Nth = i + 1
				injection := w.gh.Inject(fault)
				w.work()
				if injection.Hits() == 0 {
					t.Error("the fault never struck")
				}
			})
		}
	}
}

func TestLostReplyOverASocket(t *testing.T) {
	w := newWorld(t)
	check(t, w.gh.Start())
	t.Cleanup(w.gh.Close)
	w.Client = must(forge.New(forge.Options{APIURL: w.gh.URL(), Token: w.repo.ActionsToken(nil).Secret()}))(t)
	w.gh.Inject(githubsim.Fault{Method: http.MethodPost, Path: "/issues/1/comments", Drop: true, After: true})
	w.work()
}

func TestLookAlikesDoNotStandInForALostComment(t *testing.T) {
	w := newWorld(t)
	w.pr.Comment(string(self), "Retried.")
	w.gh.Advance(time.Hour)
	w.pr.Comment("outsider", "Retried.")
	w.pr.Comment(string(self), "Something else")
	w.snapshot()
	w.gh.Inject(githubsim.Fault{Method: http.MethodPost, Status: 502})
	id := must(w.CreateComment(t.Context(), shop, 1, self, "Retried."))(t)
	if comments := w.pr.Comments(); len(comments) != 4 || comments[3].ID() != id {
		t.Errorf("got id %d and comments %q, want a fourth", id, bodies(comments))
	}
}

func TestCreateGivesUp(t *testing.T) {
	w := newWorld(t)
	injection := w.gh.Inject(githubsim.Fault{Method: http.MethodPost, Times: githubsim.Always, Status: 500})
	if _, err := w.CreateIssue(t.Context(), shop, self, report); err == nil || injection.Hits() != 4 {
		t.Errorf("error = %v after %d tries, want one after 4", err, injection.Hits())
	}
}

func TestRefusedValuesDoNotLoseTheIssue(t *testing.T) {
	const tooLong = "a label that is longer than the fifty characters that GitHub allows"
	for name, test := range map[string]struct{ labels, assignees, want []string }{
		"an assignee": {[]string{"qa"}, []string{"outsider", "maintainer"}, []string{"qa", "maintainer"}},
		"a label":     {[]string{tooLong}, []string{"maintainer"}, []string{"maintainer"}},
		"both":        {[]string{tooLong}, []string{"outsider"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			issue := report
			issue.Labels, issue.Assignees = test.labels, test.assignees
			created := w.repo.Issue(must(w.CreateIssue(t.Context(), shop, self, issue))(t).Number)
			equal(t, "labels and assignees", append(created.Labels(), created.Assignees()...), test.want)
			equal(t, "issues", len(w.repo.Issues()), 1)
		})
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestMissingPermissionsAreNamed(t *testing.T) {
	w := newWorld(t)
	ctx := t.Context()
	w.pr.Comment(string(self), "Summary")
	w.pr.Review("dev", githubsim.Commented, "/qa recheck")
	w.pr.Label("dev", "bug")
	issue := w.repo.OpenIssue(string(self), "QA", marker)
	s := w.snapshot()
	want := func(permission string, errs ...error) {
		t.Helper()
		for i, err := range errs {
			if missing, ok := errors.AsType[*forge.PermissionError](err); !ok || missing.Permission != permission {
				t.Errorf("call %d: %v, want it to ask for %q", i, err, permission)
			}
		}
	}

	w.use(w.repo.ForkToken())
	want("statuses: write", w.SetStatus(ctx, shop, s.Head, green))
	want("pull-requests: write",
		errorOf(w.CreateComment(ctx, shop, 1, self, "Summary")), w.EditComment(ctx, shop, s.Comments[1].Source.ID, "Summary"),
		w.AddLabels(ctx, first, []string{"qa"}), w.RemoveLabel(ctx, first, "bug"),
		w.React(ctx, shop, s.Comments[1], pull.Accepted), w.React(ctx, shop, s.Comments[2], pull.Accepted))
	want("issues: write",
		errorOf(w.CreateIssue(ctx, shop, self, report)), errorOf(w.CreateComment(ctx, shop, issue.Number(), self, "Retried.")),
		w.EditIssue(ctx, shop, issue.Number(), forge.IssueChange{Open: new(false)}))

	for scope, permission := range map[githubsim.Scope]string{
		githubsim.ScopePullRequests: "pull-requests: read", githubsim.ScopeContents: "contents: read", githubsim.ScopeStatuses: "statuses: read",
	} {
		w.without(scope)
		want(permission, errorOf(w.Snapshot(ctx, first)))
	}
	w.without(githubsim.ScopeIssues)
	want("issues: read", w.Lookup(ctx, s, pull.Needs{Issue: &pull.IssueQuery{Number: issue.Number(), Marker: marker}}))
}

func TestRefusals(t *testing.T) {
	w := newWorld(t)
	ctx := t.Context()
	want := func(target, err error) {
		t.Helper()
		if !errors.Is(err, target) {
			t.Errorf("error = %v, want %v", err, target)
		}
	}
	w.pr.Comment("dev", "/qa recheck")
	w.pr.Review("dev", githubsim.Commented, "/qa recheck")
	w.pr.Lock("maintainer")
	want(forge.ErrLocked, errorOf(w.CreateComment(ctx, shop, 1, self, "Summary")))
	for _, text := range w.snapshot().Comments[1:] {
		want(forge.ErrLocked, w.React(ctx, shop, text, pull.Accepted))
	}
	check(t, w.SetStatus(ctx, shop, w.head(), green))
	want(forge.ErrNotFound, w.EditComment(ctx, shop, 99, "Summary"))

	w.repo.SetIssuesEnabled(false)
	want(forge.ErrIssuesDisabled, errorOf(w.CreateIssue(ctx, shop, self, report)))

	token := w.repo.ActionsToken(nil)
	w.use(token)
	token.Revoke()
	want(forge.ErrUnauthorized, errorOf(w.Snapshot(ctx, first)))
}

func TestHourlyLimit(t *testing.T) {
	w := newWorld(t)
	token := w.repo.ActionsToken(nil)
	w.use(token)
	token.SetRemaining(0, 30*time.Second)
	w.snapshot()
	token.SetRemaining(0, 30*time.Second)
	check(t, w.SetStatus(t.Context(), shop, w.head(), green))

	token.SetRemaining(0, 30*time.Minute)
	before := w.gh.Now()
	for _, err := range []error{errorOf(w.Snapshot(t.Context(), first)), w.SetStatus(t.Context(), shop, w.head(), green)} {
		if _, ok := errors.AsType[*forge.RateLimitError](err); !ok {
			t.Errorf("error = %v, want a RateLimitError", err)
		}
	}
	equal(t, "the time", w.gh.Now(), before)
}
