package githubsim_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qaloop/qaloop/bot/internal/githubsim"
	"github.com/qaloop/qaloop/bot/internal/githubsim/conform"
)

const shop = "/repos/acme/shop"

// A world is acme/shop with one pull request, and a client that holds a GITHUB_TOKEN.
type world struct {
	t      testing.TB
	gh     *githubsim.GitHub
	repo   *githubsim.Repo
	pr     *githubsim.Pull
	secret string
}

func newWorld(t testing.TB, options githubsim.RepoOptions) world {
	gh := githubsim.New(githubsim.Options{})
	t.Cleanup(gh.Close)
	holdToDescription(t, gh)
	repo := gh.NewRepo("acme/shop", options)
	repo.Grant("reviewer", githubsim.RoleWrite)
	repo.Grant("maintainer", githubsim.RoleMaintain)
	pr := repo.OpenPull("dev", githubsim.PullOptions{Title: "Login form", Branch: "login"})
	return world{t, gh, repo, pr, repo.ActionsToken(nil).Secret()}
}

func (w world) as(token *githubsim.Token) world {
	w.secret = token.Secret()
	return w
}

// holdToDescription checks every REST reply, and every event left in the queue, against GitHub's description.
func holdToDescription(t testing.TB, gh *githubsim.GitHub) {
	checker := conform.Optional(t)
	if checker == nil {
		return
	}
	gh.Watch(func(r githubsim.Request, response githubsim.Response) {
		if err := checker.Response(r, response); err != nil {
			t.Errorf("the %d for %s: %v", r.Status, r, err)
		}
	})
	t.Cleanup(func() {
		for _, event := range gh.Events() {
			if err := checker.Payload(event.Name, event.Action, event.Payload()); err != nil {
				t.Errorf("the payload of %s: %v", event, err)
			}
		}
	})
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

// try sends "METHOD /path". The headers are pairs of name and value.
func (w world) try(request, body string, headers ...string) (answer, error) {
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(w.t.Context(), method, w.gh.URL()+path, strings.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	if w.secret != "" {
		r.Header.Set("Authorization", "Bearer "+w.secret)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := w.gh.Client().Do(r)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, data}, err
}

// want sends a request that must be answered with a status.
func (w world) want(status int, request, body string, headers ...string) answer {
	w.t.Helper()
	a, err := w.try(request, body, headers...)
	if err != nil || a.status != status {
		w.t.Fatalf("%s: got %d %.300s (%v), want %d", request, a.status, a.body, err, status)
	}
	return a
}

func (w world) get(path string) answer {
	w.t.Helper()
	return w.want(http.StatusOK, "GET "+path, "")
}

func (w world) query(query string) answer {
	w.t.Helper()
	return w.want(http.StatusOK, "POST /graphql", fmt.Sprintf(`{"query": %s}`, quote(query)))
}

// pull queries fields of the first pull request, and returns them as the answer's body.
func (w world) pull(fields string) answer {
	w.t.Helper()
	a := w.query(`{repository(owner: "acme", name: "shop") {pullRequest(number: 1) {` + fields + `}}}`)
	var result struct {
		Data struct {
			Repository struct{ PullRequest json.RawMessage }
		}
		Errors json.RawMessage
	}
	if err := json.Unmarshal(a.body, &result); err != nil || result.Errors != nil {
		w.t.Fatalf("%s: %s (%v)", fields, a.body, err)
	}
	a.body = result.Data.Repository.PullRequest
	return a
}

// at returns the value at a dotted path. A step "*" lists the rest for each item, and "#" counts them.
func (a answer) at(path string) string {
	decoder := json.NewDecoder(bytes.NewReader(a.body))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return err.Error()
	}
	return fmt.Sprint(descend(value, strings.Split(path, ".")))
}

func descend(value any, steps []string) any {
	if len(steps) == 0 {
		return value
	}
	switch v := value.(type) {
	case map[string]any:
		return descend(v[steps[0]], steps[1:])
	case []any:
		if steps[0] == "#" {
			return len(v)
		}
		if i, err := strconv.Atoi(steps[0]); err == nil && i < len(v) {
			return descend(v[i], steps[1:])
		}
		each := make([]any, len(v))
		for i, item := range v {
			each[i] = descend(item, steps[1:])
		}
		return each
	}
	return nil
}

// has checks pairs of a path and its value.
func (w world) has(a answer, pairs ...string) {
	w.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := a.at(pairs[i]); got != pairs[i+1] {
			w.t.Errorf("%s is %q, want %q, in %.600s", pairs[i], got, pairs[i+1], a.body)
		}
	}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func files(count int) map[string]string {
	all := map[string]string{}
	for i := range count {
		all[fmt.Sprintf("gen/%04d.txt", i)] = "x\n"
	}
	return all
}
