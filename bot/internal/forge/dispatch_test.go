package forge_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/qaloop/qaloop/bot/internal/forge"
	"github.com/qaloop/qaloop/bot/internal/githubsim"
	"github.com/qaloop/qaloop/bot/internal/githubsim/conform"
)

const declared = "on:\n  workflow_dispatch:\n    inputs: {pr: {}, head: {}, attempt: {}, depth: {}, run_id: {}, prompt: {}"

func newDispatchWorld(t *testing.T) (*world, forge.Payload) {
	t.Helper()
	w := &world{t: t, gh: githubsim.New(githubsim.Options{})}
	conform.Optional(t).Attach(t, w.gh)
	w.repo = w.gh.NewRepo("acme/shop", githubsim.RepoOptions{Files: map[string]string{
		".github/workflows/qa.yml":     declared + "}",
		".github/workflows/greedy.yml": declared + ", model: {required: true}}",
		".github/workflows/bare.yml":   "on: workflow_dispatch",
		".github/workflows/ci.yml":     "on: push",
	}})
	w.use(w.repo.ActionsToken(nil))
	return w, forge.Payload{
		PR: 1, Head: "9f3c2ab", Branch: "login", Attempt: 2, Depth: 1, RunID: "r1",
		Agent: "developer", From: "qa", Verdict: "fail", Prompt: `Fix <the> "form".`,
	}
}

// ways are the two kinds of dispatch, by the permission that each needs.
var ways = map[githubsim.Scope]func(context.Context, *world, forge.Payload) error{
	"contents": func(ctx context.Context, w *world, p forge.Payload) error {
		return w.Dispatch(ctx, first.Repo, "fix", p)
	},
	"actions": func(ctx context.Context, w *world, p forge.Payload) error {
		return w.DispatchWorkflow(ctx, first.Repo, "qa.yml", "main", p)
	},
}

func TestDispatchCarriesThePayload(t *testing.T) {
	w, payload := newDispatchWorld(t)
	check(t, ways["contents"](t.Context(), w, payload))
	check(t, ways["actions"](t.Context(), w, payload))
	sent := w.repo.Dispatches()
	var fields map[string]any
	check(t, json.Unmarshal(sent[0].Payload, &fields))
	equal(t, "event", sent[0].EventType, "fix")
	equal(t, "client_payload", fields, map[string]any{
		"pr": 1.0, "head": "9f3c2ab", "branch": "login", "attempt": 2.0, "depth": 1.0, "run_id": "r1",
		"agent": "developer", "from": "qa", "verdict": "fail", "prompt": payload.Prompt,
	})
	equal(t, "inputs", sent[1].Inputs, map[string]string{
		"pr": "1", "head": "9f3c2ab", "attempt": "2", "depth": "1", "run_id": "r1", "prompt": payload.Prompt,
	})
}

func TestDispatchIsNeverSentTwice(t *testing.T) {
	for scope, send := range ways {
		for name, c := range map[string]struct {
			fault       githubsim.Fault
			started     int
			unconfirmed bool
		}{
			"502 before":  {githubsim.Fault{Status: http.StatusBadGateway}, 0, true},
			"502 after":   {githubsim.Fault{Status: http.StatusBadGateway, After: true}, 1, true},
			"lost reply":  {githubsim.Fault{Drop: true, After: true}, 1, true},
			"brief limit": {githubsim.Fault{Secondary: true, RetryAfter: time.Second}, 1, false},
		} {
			t.Run(string(scope)+"/"+name, func(t *testing.T) {
				w, payload := newDispatchWorld(t)
				w.gh.Inject(c.fault)
				if err := send(t.Context(), w, payload); errors.Is(err, forge.ErrUnconfirmed) != c.unconfirmed || !c.unconfirmed && err != nil {
					t.Errorf("got %v", err)
				}
				equal(t, "starts", len(w.repo.Dispatches()), c.started)
			})
		}
	}
}

func TestDispatchCutShort(t *testing.T) {
	for _, send := range ways {
		w, payload := newDispatchWorld(t)
		ctx, cancel := context.WithCancel(t.Context())
		w.gh.Inject(githubsim.Fault{After: true, Drop: true, Hook: func(githubsim.Request) { cancel() }})
		equal(t, "in flight is unconfirmed", errors.Is(send(ctx, w, payload), forge.ErrUnconfirmed), true)
		equal(t, "before sending is unconfirmed", errors.Is(send(ctx, w, payload), forge.ErrUnconfirmed), false)
	}
}

func TestDispatchRefusals(t *testing.T) {
	refused := func(err error, want string) {
		t.Helper()
		if err == nil || errors.Is(err, forge.ErrUnconfirmed) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
	for scope, send := range ways {
		w, payload := newDispatchWorld(t)
		payload.Prompt = strings.Repeat(`"`, forge.MaxPrompt)
		check(t, send(t.Context(), w, payload))
		refused(send(t.Context(), w, forge.Payload{Prompt: payload.Prompt + "x"}), "longer than 16000 bytes")
		refused(send(t.Context(), w, forge.Payload{Prompt: strings.Repeat("\x01", forge.MaxPrompt)}), "control characters")

		w.gh.Inject(githubsim.Fault{Secondary: true, RetryAfter: time.Hour})
		if _, ok := errors.AsType[*forge.RateLimitError](send(t.Context(), w, payload)); !ok {
			t.Error("a long rate limit is not a RateLimitError")
		}
		w.without(scope)
		refused(send(t.Context(), w, payload), string(scope)+": write")
		equal(t, "starts", len(w.repo.Dispatches()), 1)
	}
	w, payload := newDispatchWorld(t)
	for file, want := range map[string]string{
		"none.yml":   "add .github/workflows/none.yml to the default branch",
		"ci.yml":     "add workflow_dispatch",
		"bare.yml":   "declare the inputs",
		"greedy.yml": "give that input a default",
	} {
		refused(w.DispatchWorkflow(t.Context(), first.Repo, file, "main", payload), want)
	}
}
