//go:build linux

package server_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/qaloop/qaloop/bot/internal/config"
	"github.com/qaloop/qaloop/bot/internal/githubsim"
	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/server"
	"github.com/qaloop/qaloop/bot/internal/server/webhook"
)

func TestRefusesToStartWithNoSecret(t *testing.T) {
	t.Parallel()
	options := newWorld(t).options()
	options.WebhookSecret = ""
	if _, err := server.New(t.Context(), options); err == nil || !strings.Contains(err.Error(), "secret is empty") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAcceptedEventsAreStored(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s, err := server.New(t.Context(), w.options()) // never started, so what is stored stays
	w.must(err)
	defer func() { w.must(s.Stop(t.Context())) }()
	fail(open(w.repo))
	events := w.gh.TakeEvents()
	verdict, secret := events[len(events)-1].Payload(), w.app.WebhookSecret()

	for _, c := range []struct {
		name, secret string
		body         []byte
		want, rows   int
	}{
		{"wrong secret", secret + "x", verdict, 401, 0},
		{"too large", secret, append(bytes.Repeat([]byte(" "), webhook.MaxBody), verdict...), 413, 0},
		{"cut off", secret, verdict[:len(verdict)/2], 400, 0},
		{"empty", secret, nil, 400, 0},
		{"not an event", secret, []byte(`[]`), 400, 0},
		{"no installation", secret, bytes.Replace(verdict, []byte(`"installation"`), []byte(`"other"`), 1), 400, 0},
		{"whole", secret, verdict, 202, 1},
	} {
		mac := hmac.New(sha256.New, []byte(c.secret))
		mac.Write(c.body)
		request, response := httptest.NewRequest(http.MethodPost, "/webhook", bytes.NewReader(c.body)), httptest.NewRecorder()
		request.Header.Set("X-GitHub-Event", "issue_comment")
		request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
		s.Handler().ServeHTTP(response, request)
		if rows := w.rows("inbox"); response.Code != c.want || rows != c.rows {
			t.Errorf("%s: answered %d and stored %d, want %d and %d", c.name, response.Code, rows, c.want, c.rows)
		}
	}
}

func TestCostOfEvents(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.embed(w.options())
	pr := open(w.repo)
	w.settle()
	cost := func(what string, most int, act func()) {
		w.gh.TakeRequests()
		act()
		w.settle()
		if requests := w.gh.TakeRequests(); len(requests) > most {
			t.Errorf("%s took %d requests, want at most %d: %v", what, len(requests), most, requests)
		}
	}
	cost("an ordinary comment", 0, func() { pr.Comment("reviewer", "Thanks, I will look after lunch.") })
	cost("the first FAIL", 5, func() { fail(pr) })
	cost("a push", 5, func() { pr.Push("dev", githubsim.Commit{}) })
	cost("a PASS", 5, func() { pass(pr) })
	w.want(pr, pull.Success, 0)
	if rows := w.rows("inbox") + w.rows("tasks"); rows != 0 {
		t.Errorf("%d rows of finished work remain", rows)
	}
}

func TestABurstDuringAnEvaluationCausesOneMoreAndLosesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.embed(w.options())
	pr := open(w.repo)
	w.settle()
	const evaluations = `qaloop_task_runs_total{kind="evaluate",result="done"}`
	before := w.metric(evaluations)

	reached, release := w.hold(statusWrite)
	pass(pr)
	w.deliver()
	reached()
	for i := range 50 {
		if pr.Comment("outsider", passText(pr)); i == 20 {
			fail(pr).Delete("reviewer")
		}
	}
	deliveries := w.app.DeliverAll()
	release()
	w.settle()
	if got := w.metric(evaluations) - before; got != 2 {
		t.Errorf("%v evaluations, want 2", got)
	}
	w.want(pr, pull.Failure, 1)
	if id := deliveries[len(deliveries)-1].Event.Delivery; strings.Count(w.log.String(), id) != 2 {
		t.Errorf("the log should name delivery %s at its receipt and at its evaluation", id)
	}
}

func TestARateLimitedInstallationWaitsAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.embed(w.options())
	other := w.newRepo("other/site")
	w.app.Install("maintainer", "other")
	w.green(w.repo)

	limit := w.gh.Inject(githubsim.Fault{Match: about(w.repo), Secondary: true, RetryAfter: time.Hour, Times: githubsim.Always})
	const waiting = 40 // more than there are workers
	for range waiting {
		open(w.repo)
	}
	w.deliver()
	w.await("all to wait", func() bool { return w.metric("qaloop_tasks_failing") == waiting })
	hits := limit.Hits()

	pr := open(other)
	fail(pr)
	w.deliver()
	w.await("the other installation's label", func() bool { return labelled(pr, 1) })
	if early := w.rows("tasks WHERE failures > 0 AND due_at < now_ms() + 3000000"); early != 0 || limit.Hits() != hits {
		t.Errorf("%d tasks will not wait for the reset, and %d more requests came", early, limit.Hits()-hits)
	}
}

func TestWorkResumesAfterARateLimitOrAnExpiredToken(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.embed(w.options())
	for _, trouble := range []func(){
		func() {
			w.gh.Inject(githubsim.Fault{Path: "/graphql", Status: http.StatusTooManyRequests, RetryAfter: time.Second})
		},
		w.installation.ExpireTokens,
	} {
		pr := w.green(w.repo)
		trouble()
		fail(pr)
		w.settle()
		w.want(pr, pull.Failure, 1)
	}
}

func TestAChangeOfConfigurationEvaluatesOpenPullRequests(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	defaults, own := w.newRepo("acme/.github"), w.newRepo("acme/site")
	// Two servers on one database stand for replicas: either may have the old default in memory.
	w.embed(w.options())
	w.embed(w.options())
	var prs []*githubsim.Pull
	for range 3 {
		prs = append(prs, w.green(w.repo), w.green(own))
	}
	wantAll := func(shop, site pull.State) {
		t.Helper()
		w.settle()
		for pair := range slices.Chunk(prs, 2) {
			w.want(pair[0], shop, 0)
			w.want(pair[1], site, 0)
		}
	}

	defaults.WriteFile("maintainer", config.Path, "reviewers: {writers: false, allow: ['@acme/qa']}\n")
	w.gh.SetTeam("acme/qa", "tester")
	wantAll(pull.Pending, pull.Pending)
	own.WriteFile("maintainer", config.Path, "version: 1\n")
	wantAll(pull.Pending, pull.Success)

	prs[0].Comment("tester", passText(prs[0]))
	w.settle()
	w.want(prs[0], pull.Success, 0)
}

func TestSuspendedAndRemovedInstallations(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.embed(w.options())
	pr := w.green(w.repo)
	lateEvents := func(then func(by string)) {
		fail(pr).Delete("reviewer")
		events := w.gh.TakeEvents()
		then("maintainer")
		for _, event := range events {
			w.app.Deliver(event)
		}
		w.await("the work to be parked", func() bool { return w.rows("tasks WHERE due_at IS NULL") == 1 })
		w.settle()
	}
	lateEvents(w.installation.Suspend)
	w.installation.Unsuspend("maintainer")
	w.settle()
	w.want(pr, pull.Failure, 1)

	lateEvents(w.installation.Remove)
	if rows := w.rows("inbox") + w.rows("pulls") + w.rows("installations"); rows != 0 {
		t.Errorf("%d rows remain of a removed installation", rows)
	}
}

func TestALockedPullRequestKeepsOnlyWhatItCouldNotRecord(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.embed(w.options())
	pr := open(w.repo)
	pr.Lock("maintainer")
	fail(pr).Delete("reviewer")
	w.settle()
	for range 3 {
		w.sweep(s)
	}
	if rows := w.rows("inbox"); rows != 1 {
		t.Errorf("the inbox has %d entries, want 1", rows)
	}
	pr.Unlock("maintainer")
	w.settle()
	w.want(pr, pull.Failure, 1)
	if rows := w.rows("inbox"); rows != 0 {
		t.Errorf("%d entries remain once all is recorded", rows)
	}
}
