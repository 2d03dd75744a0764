package forge_test

import (
	"context"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/qaloop/qaloop/bot/internal/forge"
	"github.com/qaloop/qaloop/bot/internal/githubsim"
	"github.com/qaloop/qaloop/bot/internal/githubsim/conform"
	"github.com/qaloop/qaloop/bot/internal/pull"
)

const self = pull.ActionsBot

// A world is a simulated GitHub with the pull request acme/shop#1, and a client with a workflow's token.
// Where GitHub's schemas are installed, every request in every world is checked against them.
type world struct {
	*forge.Client
	t    *testing.T
	gh   *githubsim.GitHub
	repo *githubsim.Repo
	pr   *githubsim.Pull
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{t: t, gh: githubsim.New(githubsim.Options{})}
	w.gh.Mute(true)
	conform.Optional(t).Attach(t, w.gh)
	w.repo = w.gh.NewRepo("acme/shop", githubsim.RepoOptions{Private: true})
	w.repo.Grant("dev", githubsim.RoleWrite)
	w.repo.Grant("maintainer", githubsim.RoleMaintain)
	w.pr = w.repo.OpenPull("dev", githubsim.PullOptions{Title: "Login form", Body: "Adds the form.", Branch: "login"})
	w.use(w.repo.ActionsToken(nil))
	return w
}

// use gives the world a new client, whose waits pass on the simulator's clock.
func (w *world) use(token *githubsim.Token) {
	w.t.Helper()
	w.Client = must(forge.New(forge.Options{
		APIURL: w.gh.URL(), Token: token.Secret(), Transport: w.gh, MaxWait: time.Minute,
		Sleep: func(_ context.Context, d time.Duration) error {
			w.gh.Advance(d)
			return nil
		},
	}))(w.t)
}

// without gives the world a client that lacks the scopes.
func (w *world) without(scopes ...githubsim.Scope) {
	permissions := githubsim.AllPermissions(githubsim.Write)
	for _, scope := range scopes {
		delete(permissions, scope)
	}
	w.use(w.repo.ActionsToken(permissions))
}

func (w *world) head() pull.SHA { return pull.SHA(w.pr.Head()) }

func (w *world) snapshot() *pull.Snapshot {
	w.t.Helper()
	return must(w.Snapshot(w.t.Context(), first))(w.t)
}

func (w *world) lookup(needs pull.Needs) pull.Facts {
	w.t.Helper()
	s := w.snapshot()
	check(w.t, w.Lookup(w.t.Context(), s, needs))
	return s.Facts
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func equal[T any](t *testing.T, what string, got, want T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, append(options, cmpopts.EquateEmpty())...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
