// Package api serves /api/: the server's agents, their wiring and their runs. openapi.yml describes it.
package api

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/routing"
	"github.com/qaloop/qaloop/bot/internal/server/admin"
	"github.com/qaloop/qaloop/bot/internal/server/fleet"
	"github.com/qaloop/qaloop/bot/internal/server/store"
	"github.com/qaloop/qaloop/internal/secret"
)

//go:embed openapi.yml
var description []byte

// Options are what the API works with.
type Options struct {
	Fleet *fleet.Fleet
	DB    *store.DB
	Guard *admin.Guard
	Log   *slog.Logger
}

type api struct{ Options }

// An operation answers a request, or returns the error to answer with.
type operation func(http.ResponseWriter, *http.Request) error

// New returns the handler of every path under /api/.
func New(options Options) http.Handler {
	a := &api{options}
	routes := http.NewServeMux()
	for path, methods := range map[string]map[string]operation{
		AgentsPath:             {http.MethodGet: a.listAgents, http.MethodPost: a.createAgent},
		AgentsPath + "/{name}": {http.MethodGet: a.getAgent, http.MethodPut: a.updateAgent, http.MethodDelete: a.deleteAgent},
		"/api/runs":            {http.MethodGet: a.listRuns},
		"/api/openapi.yml":     {http.MethodGet: describe},
		"/api/":                nil,
	} {
		routes.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "no-store")
			w.Header().Set("X-Content-Type-Options", "nosniff")
			if err := a.serve(w, r, methods); err != nil {
				a.refuse(w, r, err)
			}
		})
	}
	return routes
}

func (a *api) serve(w http.ResponseWriter, r *http.Request, methods map[string]operation) error {
	if a.Guard.Off() {
		return &refusal{http.StatusNotFound, "the API is off; start the server with QALOOP_ADMIN_TOKEN"}
	}
	token, found := admin.Bearer(r)
	if !found {
		return &refusal{http.StatusUnauthorized, "send the admin token as Authorization: Bearer TOKEN"}
	}
	if err := a.Guard.Check(r, token); err != nil {
		return err
	}
	switch operate := methods[r.Method]; {
	case methods == nil:
		return &refusal{http.StatusNotFound, "there is no such route; /api/openapi.yml lists them"}
	case operate == nil:
		allowed := strings.Join(slices.Sorted(maps.Keys(methods)), ", ")
		w.Header().Set("Allow", allowed)
		return &refusal{http.StatusMethodNotAllowed, "this route takes " + allowed}
	default:
		return operate(w, r)
	}
}

func describe(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = w.Write(description) // It fails only if the client has gone.
	return nil
}

// A Failure is the body of every reply of 400 or above.
type Failure struct {
	Error string `json:"error"`
	// Field is the first problem's.
	Field    string            `json:"field,omitzero"`
	Problems []routing.Problem `json:"problems,omitzero"`
}

// A refusal is an error that knows its status.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func (a *api) refuse(w http.ResponseWriter, r *http.Request, err error) {
	status, failure := http.StatusInternalServerError, Failure{Error: err.Error()}
	var (
		refused *refusal
		invalid *routing.Invalid
		limited *admin.LimitedError
		ruled   *fleet.RuledError
	)
	switch {
	case errors.As(err, &refused):
		status = refused.status
	case errors.As(err, &invalid):
		status, failure.Field, failure.Problems = http.StatusBadRequest, invalid.Problems[0].Field, invalid.Problems
	case errors.Is(err, admin.ErrWrongToken):
		status = http.StatusUnauthorized
	case errors.As(err, &limited):
		status = http.StatusTooManyRequests
		w.Header().Set("Retry-After", strconv.Itoa(limited.Seconds))
	case errors.Is(err, routing.ErrNoAgent):
		status = http.StatusNotFound
	case errors.Is(err, store.ErrAgentExists), errors.As(err, &ruled):
		status = http.StatusConflict
	case errors.Is(err, fleet.ErrUnknown):
		status = http.StatusBadGateway
	default:
		a.Log.ErrorContext(r.Context(), "the API failed", "route", r.Pattern, "error", err)
		failure.Error = "the database is not answering; try again, and see the server's log"
	}
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	reply(w, status, failure)
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}

// readQuery returns the project, which is zero if none is named, and the other parameters. It refuses those
// that are not known, since a misspelled one would widen what the request does.
func readQuery(r *http.Request, known ...string) (pull.Repo, url.Values, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return pull.Repo{}, nil, routing.Invalidf("query", "it cannot be read; percent-encode its values")
	}
	known = append([]string{"project"}, known...)
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if !slices.Contains(known, name) {
			return pull.Repo{}, nil, routing.Invalidf(echo(name), "there is no such parameter; this route takes %s", strings.Join(known, ", "))
		}
		if len(query[name]) > 1 {
			return pull.Repo{}, nil, routing.Invalidf(name, "it is given twice; keep one")
		}
	}
	if !query.Has("project") {
		return pull.Repo{}, query, nil
	}
	project, err := fleet.ParseProject(query.Get("project"))
	return project, query, err
}

// echo makes a name from a request fit for a reply.
func echo(name string) string { return fmt.Sprintf("%.60s", secret.Redact(name)) }
