// Package api serves /api/: the server's agents, their wiring and their runs. openapi.yml describes it.
package api

import (
	_ "embed"
	"encoding/json"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/qaloop/qaloop/bot/internal/server/admin"
	"github.com/qaloop/qaloop/bot/internal/server/fleet"
	"github.com/qaloop/qaloop/bot/internal/server/store"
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

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}
