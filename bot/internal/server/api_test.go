//go:build linux

package server_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"github.com/qaloop/qaloop/bot/internal/config"
	"github.com/qaloop/qaloop/bot/internal/githubsim"
	"github.com/qaloop/qaloop/bot/internal/server/api"
	"github.com/qaloop/qaloop/bot/internal/server/store/storetest"
)

const (
	agents = api.AgentsPath
	inShop = "?project=acme/shop"
	inBlog = "?project=acme/blog"
)

// An apiWorld calls the API, and holds every exchange to its OpenAPI description.
type apiWorld struct {
	*world
	token  string
	router routers.Router
}

func newAPIWorld(t *testing.T, database string) *apiWorld {
	t.Helper()
	w := &apiWorld{world: newWorld(t), token: strings.Repeat("admin", 6)}
	options := w.options()
	if options.AdminToken = w.token; database != "" {
		options.Database = database
	}
	w.embed(options)
	description, err := openapi3.NewLoader().LoadFromFile("api/openapi.yml")
	w.must(err)
	w.must(description.Validate(t.Context()))
	w.router, err = gorillamux.NewRouter(description)
	w.must(err)
	return w
}

// call sends "METHOD PATH", and wants the status and each of the fragments in the reply.
func (w *apiWorld) call(route, body string, status int, fragments ...string) string {
	w.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(w.Context(), method, w.url+path, strings.NewReader(body))
	w.must(err)
	request.Header.Set("Content-Type", "application/json")
	if w.token != "" {
		request.Header.Set("Authorization", "Bearer "+w.token)
	}
	response, err := http.DefaultClient.Do(request)
	w.must(err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	w.must(err)
	reply := string(data)
	if response.StatusCode != status || slices.ContainsFunc(fragments, func(f string) bool { return !strings.Contains(reply, f) }) {
		w.Errorf("%s %.200s\ngot %d %.600s\nwant %d with %q", route, body, response.StatusCode, reply, status, fragments)
	}

	input := &openapi3filter.RequestValidationInput{Request: request, Options: &openapi3filter.Options{
		IncludeResponseStatus: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc,
	}}
	if input.Route, input.PathParams, err = w.router.FindRoute(request); err != nil {
		if status != http.StatusNotFound && status != http.StatusMethodNotAllowed {
			w.Errorf("%s is not described", route)
		}
		return reply
	}
	if request.Body = io.NopCloser(strings.NewReader(body)); status < http.StatusBadRequest {
		w.must(openapi3filter.ValidateRequest(w.Context(), input))
	}
	w.must(openapi3filter.ValidateResponse(w.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: response.StatusCode, Header: response.Header,
		Body: io.NopCloser(strings.NewReader(reply)), Options: input.Options,
	}))
	return reply
}

// wireShop has a push start qa, and its FAIL start dev.
func (w *apiWorld) wireShop() {
	w.Helper()
	w.call("POST "+agents, `{"name": "dev", "start": {"event": "fix"}, "budget_usd": 12.5}`, 201, `"daily_cap":50`, `"budget_usd":12.5`, `"timeout":"30m"`)
	w.call("POST "+agents+inShop, `{"name": "qa", "logins": ["reviewer"], "trigger": "push", "start": {"event": "test"},
		"verdicts": [{"verdict": "flaky"}], "handoffs": [{"verdict": "FAIL", "agent": "Dev", "cooldown": "0s"}]}`, 201, `"wired":true`, failToDev)
}

const failToDev = `"handoffs":[{"verdict":"fail","agent":"dev","cooldown":"0s"}]`

func TestAPIChangesAgents(t *testing.T) {
	t.Parallel()
	w := newAPIWorld(t, "")
	w.newRepo("acme/blog")
	w.call("GET "+agents, "", 200, `{"agents":[]}`)
	w.wireShop()
	w.call("PUT "+agents+"/qa"+inBlog, `{"handoffs": [{"verdict": "fail", "agent": "dev"}]}`, 200, `"cooldown":"30m"`, `"field":"handoffs[0].cooldown"`)
	w.call("PUT "+agents+"/QA?project=Acme/Shop", `{"prompt": "Test it."}`, 200, failToDev, `"trigger":"push"`, `"name":"qa"`)
	for _, project := range []string{"", inShop} {
		shown := w.call("GET "+agents+"/qa"+project, "", 200, `"prompt":"Test it."`)
		w.call("PUT "+agents+"/qa"+project, shown, 200, shown)
	}
	w.call("PUT "+agents+"/qa"+inShop, `{"handoffs": []}`, 200, `"handoffs":[]`, `"wired":true`)
	w.call("PUT "+agents+"/qa"+inShop, `{"wired": false}`, 200, `"wired":false`)
	w.call("PUT "+agents+"/qa"+inShop, `{"daily_cap": 9}`, 200, `"wired":false`, `"daily_cap":9`)
	w.call("GET "+agents+"/qa"+inShop, "", 200, `"wired":false`)
	w.call("PUT "+agents+"/qa"+inShop, `{"wired": true}`, 200, `"wired":true`)
	w.call("GET "+agents+inBlog, "", 200, `"agent":"dev"`)

	w.call("PUT "+agents+"/qa"+inShop, `{`+failToDev+`}`, 200)
	w.call("DELETE "+agents+"/dev", "", 200, `{"handoffs_removed_from":["qa"]}`)
	w.call("GET "+agents+"/qa"+inShop, "", 200, `"handoffs":[]`)
	w.call("GET "+agents+"/qa"+inBlog, "", 200, `"handoffs":[]`)
	w.call("DELETE "+agents+"/qa", "", 200, `{"handoffs_removed_from":[]}`)
	for _, method := range []string{"GET ", "PUT ", "DELETE "} {
		w.call(method+agents+"/qa", "{}", 404, "there is no agent")
	}
	w.call("GET /api/openapi.yml", "", 200, "openapi: 3")
}

func TestAPIRefusesAndChangesNothing(t *testing.T) {
	t.Parallel()
	w := newAPIWorld(t, "")
	w.wireShop()
	w.call("PUT "+agents+"/qa"+inShop, `{"handoffs": [{"verdict": "flaky", "agent": "dev"}]}`, 200)
	before := w.call("GET "+agents+inShop, "", 200)
	for _, c := range []struct{ path, body, field string }{
		{"/qa" + inShop, `{"prompt": "x", "handoffs": [{"verdict": "pass", "agent": "dev"}, {"verdict": "fail", "agent": "ops"}]}`, "handoffs[1].agent"},
		{"/qa" + inShop, `{"handoffs": [{"verdict": "fail", "agent": "dev", "cooldown": 5}]}`, "handoffs.cooldown"},
		{"/qa" + inShop, `{"wired": false, ` + failToDev + `}`, "handoffs"},
		{"/qa", `{"handoffs": []}`, "handoffs"},
		{"/qa", `{"wired": true}`, "wired"},
		{"/qa", `{"verdicts": []}`, "verdicts"},
		{"/dev", `{"start": {}}`, "start"},
		{"/qa", `{"name": "tester"}`, "name"},
		{"/qa", `{"daily_cap": "5"}`, "daily_cap"},
		{"/qa", `{"budget_usd": "much"}`, "budget_usd"},
		{"/qa", `{"handofs": []}`, "handofs"},
		{"/qa", ``, "body"},
		{"/qa", `null`, "body"},
		{"/qa", `{} {}`, "body"},
		{"/qa?project=shop", `{}`, "project"},
		{"/qa?project=", `{}`, "project"},
		{"/qa?project=acme/..", `{}`, "project"},
		{"/qa?project=acme/absent", `{}`, "project"},
		{"/qa?repo=acme/shop", `{}`, "repo"},
	} {
		w.call("PUT "+agents+c.path, c.body, 400, fmt.Sprintf(`"field":%q,"problems"`, c.field))
	}
	w.call("POST "+agents, `{}`, 400, `"field":"name"`)
	w.call("POST "+agents, `{"name": "QA"}`, 409)
	w.call("POST "+agents, `{"prompt": "`+strings.Repeat("x", 128<<10)+`"}`, 413)
	w.call("PATCH "+agents+"/qa", `{}`, 405, "DELETE, GET, PUT")
	w.call("GET /api/other", "", 404)
	w.call("GET "+agents+inShop, "", 200, before)

	for _, w.token = range []string{"", "wrong"} {
		for _, route := range []string{"GET " + agents, "DELETE " + agents + "/qa", "GET /api/runs"} {
			w.call(route, "", 401)
		}
	}
}

func TestAPIIsOffWithoutAToken(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.embed(w.options())
	if code, body := w.get(w.url + agents); code != http.StatusNotFound || !strings.Contains(body, "QALOOP_ADMIN_TOKEN") {
		t.Errorf("got %d %s", code, body)
	}
}

func TestAPILeavesWiringToTheFile(t *testing.T) {
	t.Parallel()
	w := newAPIWorld(t, "")
	w.wireShop()
	const change, declaring = "PUT " + agents + "/qa" + inShop, "agents: [{name: own}]"
	w.newRepo("acme/.github").WriteFile("dev", config.Path, declaring)
	w.call(change, `{"handoffs": []}`, 409, config.Path+" in acme/.github declares")
	w.repo.WriteFile("dev", config.Path, declaring)
	w.call(change, `{"handoffs": []}`, 409, config.Path+" in acme/shop declares")
	w.call("POST "+agents+inShop, `{"name": "new"}`, 409, config.Path)
	w.call("PUT "+agents+"/qa", `{"daily_cap": 3}`, 200)
	w.repo.WriteFile("dev", config.Path, "agents: [")
	w.call(change, `{"handoffs": []}`, 409, "is invalid")

	w.repo.WriteFile("dev", config.Path, "agents: []")
	w.gh.Inject(githubsim.Fault{Path: "graphql", Secondary: true})
	w.call(change, `{"handoffs": []}`, 502, "cannot tell")
	w.call(change, `{}`, 200, failToDev)
}

func TestAPIAgentsRunWithinTheirLimits(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, database string) {
		w := newAPIWorld(t, database)
		w.wireShop()
		w.call("PUT "+agents+"/qa", `{"daily_cap": 2}`, 200)
		w.call("PUT "+agents+"/dev", `{"logins": ["dev"]}`, 200)
		unwired := w.newRepo("acme/blog")
		open(unwired)
		var pulls []*githubsim.Pull
		for range 3 {
			pulls = append(pulls, open(w.repo))
			w.settle()
		}
		fail(pulls[0])
		w.settle()
		pulls[0].Comment("dev", "STATUS: DONE\nCost: $13\nTESTS RUN:\n- go test ./web → ok")
		w.settle()
		fail(pulls[1])
		w.settle()

		var events []string
		for _, dispatch := range slices.Concat(w.repo.Dispatches(), unwired.Dispatches()) {
			events = append(events, dispatch.EventType)
		}
		if !slices.Equal(events, []string{"test", "test", "fix"}) {
			t.Errorf("dispatched %v", events)
		}
		w.call("GET /api/runs?state=capped&agent=QA", "", 200, `"pr":3`, "daily cap of 2")
		w.call("GET /api/runs?state=capped&pr=2", "", 200, "dev has spent $13.00 of its budget of $12.50")
		w.call("GET /api/runs?state=started&agent=dev&since=2026-01-01T00:00:00Z", "", 200, `"from":"qa","verdict":"fail","depth":1`)
		w.call("GET /api/runs"+inBlog, "", 200, `{"runs":[]}`)
		w.call("GET /api/runs?since=2100-01-01T00:00:00Z", "", 200, `{"runs":[]}`)
		for _, query := range []string{"limit=201", "pr=0", "pr=9999999999", "state=done", "since=today", "cursor=x", "agent=%00", "page=2"} {
			field, _, _ := strings.Cut(query, "=")
			w.call("GET /api/runs?"+query, "", 400, `"field":"`+field)
		}

		var paged []string
		for route := "GET /api/runs" + inShop + "&limit=2"; route != ""; {
			var page api.Runs
			w.must(json.Unmarshal([]byte(w.call(route, "", 200)), &page))
			for _, run := range page.Runs {
				paged = append(paged, fmt.Sprint(run.Agent, "#", run.PR))
			}
			if route = ""; page.NextCursor != "" {
				route = "GET /api/runs" + inShop + "&limit=2&cursor=" + page.NextCursor
			}
		}
		if want := []string{"dev#2", "dev#1", "qa#3", "qa#2", "qa#1"}; !slices.Equal(paged, want) {
			t.Errorf("the pages hold %v, want %v", paged, want)
		}
	})
}

func TestAPIExamples(t *testing.T) {
	t.Parallel()
	w := newAPIWorld(t, "")
	page, err := os.ReadFile("../../../docs/api.md")
	w.must(err)
	_, examples, _ := strings.Cut(string(page), "```http\n")
	examples, _, _ = strings.Cut(examples, "\n```")
	var reply string
	for example := range strings.SplitSeq(examples, "\n\n") {
		route, body, _ := strings.Cut(example, "\n")
		status := http.StatusOK
		if strings.HasPrefix(route, http.MethodPost) {
			status = http.StatusCreated
		}
		reply = w.call(route, body, status)
	}
	failure := w.call("PUT "+agents+"/qa"+inShop, `{"handoffs": [{"verdict": "fail", "agent": "ops"}]}`, 400)
	compact := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, shown := range []string{reply, failure} {
		if !strings.Contains(compact(string(page)), compact(shown)) {
			t.Errorf("the page does not show %s", shown)
		}
	}
}
