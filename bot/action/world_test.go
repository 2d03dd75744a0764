package action

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qaloop/qaloop/bot/internal/githubsim"
)

// A world is a repository on a simulated GitHub, with a workflow's token.
type world struct {
	t      testing.TB
	github *githubsim.GitHub
	repo   *githubsim.Repo
	token  *githubsim.Token
}

func newWorld(t testing.TB) *world {
	t.Helper()
	github := githubsim.New(githubsim.Options{WallClock: true})
	if err := github.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(github.Close)
	repo := github.NewRepo("acme/shop", githubsim.RepoOptions{Private: true})
	repo.Grant("dev", githubsim.RoleWrite)
	repo.Grant("reviewer", githubsim.RoleWrite)
	repo.Grant("maintainer", githubsim.RoleAdmin)
	return &world{t: t, github: github, repo: repo, token: repo.ActionsToken(nil)}
}

func (w *world) open() *githubsim.Pull { return w.repo.OpenPull("dev", githubsim.PullOptions{}) }

func verdict(pr *githubsim.Pull, result string) *githubsim.Comment {
	return pr.Comment("reviewer", fmt.Sprintf("## QA Verdict: %s\n| Task | Login form |\n| Commit | %s |\n", result, pr.Head()))
}

// tick ticks the first box of an escalation issue, which grants more attempts.
func tick(issue *githubsim.Issue) {
	issue.Edit("maintainer", strings.Replace(issue.Body(), "- [ ]", "- [x]", 1))
}

// A delivery is an event as the runner hands it over.
type delivery struct{ name, payload string }

var schedule = delivery{"schedule", `{"schedule": "23 */6 * * *"}`}

func relayed(head string) delivery {
	return delivery{"workflow_run", fmt.Sprintf(`{"action": "completed", "repository": {"full_name": "acme/shop", "name": "shop", "owner": {"login": "acme"}},
		"workflow_run": {"conclusion": "success", "head_sha": %q, "pull_requests": [{"number": 1}]}}`, head)}
}

// last empties the queue of events, and returns the latest of that name that would start a workflow.
func (w *world) last(name string) delivery {
	w.t.Helper()
	var found delivery
	for _, event := range w.github.TakeEvents() {
		if event.Name == name && event.StartsWorkflows() {
			found = delivery{name, string(event.Payload())}
		}
	}
	if found.name == "" {
		w.t.Fatalf("no %s event happened", name)
	}
	return found
}

type variables = map[string]string

// environment returns what the runner would set for a step, with overrides on top.
func (w *world) environment(d delivery, overrides variables) variables {
	w.t.Helper()
	dir := w.t.TempDir()
	env := variables{
		"GITHUB_EVENT_NAME":   d.name,
		"GITHUB_EVENT_PATH":   filepath.Join(dir, "event.json"),
		"GITHUB_OUTPUT":       filepath.Join(dir, "output"),
		"GITHUB_STEP_SUMMARY": filepath.Join(dir, "summary"),
		"GITHUB_REPOSITORY":   w.repo.FullName(),
		"GITHUB_API_URL":      w.github.URL(),
		"GITHUB_GRAPHQL_URL":  w.github.GraphQLURL(),
		"INPUT_TOKEN":         w.token.Secret(),
	}
	writeFile(w.t, env["GITHUB_EVENT_PATH"], d.payload)
	maps.Copy(env, overrides)
	return env
}

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// An outcome is all that a step leaves with the runner.
type outcome struct {
	log, summary string
	outputs      map[string]string
}

// run runs the step, which must exit with code.
func (w *world) run(code int, d delivery, overrides variables) outcome {
	w.t.Helper()
	env := w.environment(d, overrides)
	var log strings.Builder
	if got := Main(w.t.Context(), func(name string) string { return env[name] }, &log, &log); got != code {
		w.t.Fatalf("%s: exit code %d, want %d\n%s", d.name, got, code, &log)
	}
	return outcome{log.String(), readFile(w.t, env["GITHUB_STEP_SUMMARY"]), readOutputs(w.t, env["GITHUB_OUTPUT"])}
}

// wantState fails the test unless the pull request's status has that state. "" wants no status.
func (w *world) wantState(pr *githubsim.Pull, state string) {
	w.t.Helper()
	if got := pr.Status("qaloop"); got.State != state {
		w.t.Errorf("#%d is %q (%s), want %q", pr.Number(), got.State, got.Description, state)
	}
}

func (w *world) wantText(got, want string) {
	w.t.Helper()
	if !strings.Contains(got, want) {
		w.t.Errorf("want %q in:\n%s", want, got)
	}
}
