package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/routing"
	"github.com/qaloop/qaloop/bot/internal/server/store"
)

// AgentsPath is where the server's agents are.
const AgentsPath = "/api/agents/builtin"

const maxBody = 128 << 10

// An Agent is the body of a request or a reply. A reply can be sent back as a request.
type Agent struct {
	routing.Spec
	// Wired, like the handoffs, is in a reply only where a project is named.
	Wired *bool `json:"wired,omitzero"`
	// Warnings are ignored in a request.
	Warnings []routing.Problem `json:"warnings,omitzero"`
}

// Agents is the reply to a listing.
type Agents struct {
	Agents []Agent `json:"agents"`
}

// Deleted is the reply to a deletion.
type Deleted struct {
	HandoffsRemovedFrom []string `json:"handoffs_removed_from"`
}

func present(agent store.Agent, project pull.Repo) Agent {
	shown := Agent{Spec: agent.Spec(), Wired: &agent.Wired, Warnings: routing.Warnings([]routing.Agent{agent.Agent})}
	if project == (pull.Repo{}) {
		shown.Handoffs, shown.Wired = nil, nil
	}
	return shown
}

func (a *api) agents(r *http.Request) ([]Agent, error) {
	project, _, err := readQuery(r)
	if err != nil {
		return nil, err
	}
	stored, err := a.DB.Agents(r.Context(), project)
	agents := make([]Agent, len(stored))
	for i, agent := range stored {
		agents[i] = present(agent, project)
	}
	return agents, err
}

func (a *api) listAgents(w http.ResponseWriter, r *http.Request) error {
	agents, err := a.agents(r)
	if err == nil {
		reply(w, http.StatusOK, Agents{agents})
	}
	return err
}

func (a *api) getAgent(w http.ResponseWriter, r *http.Request) error {
	agents, err := a.agents(r)
	if err != nil {
		return err
	}
	name := r.PathValue("name")
	i := slices.IndexFunc(agents, func(agent Agent) bool { return strings.EqualFold(agent.Name, name) })
	if i < 0 {
		return routing.NoAgent(name)
	}
	reply(w, http.StatusOK, agents[i])
	return nil
}

func (a *api) createAgent(w http.ResponseWriter, r *http.Request) error {
	change, err := readChange(w, r)
	if err != nil {
		return err
	}
	change.Create = true
	agent, err := a.Fleet.Change(r.Context(), change)
	if err == nil {
		w.Header().Set("Location", AgentsPath+"/"+agent.Name)
		reply(w, http.StatusCreated, present(agent, change.Project))
	}
	return err
}

func (a *api) updateAgent(w http.ResponseWriter, r *http.Request) error {
	change, err := readChange(w, r)
	if err != nil {
		return err
	}
	name := r.PathValue("name")
	if change.Spec.Name != "" && !strings.EqualFold(change.Spec.Name, name) {
		return routing.Invalidf("name", "an agent cannot be renamed; create another, and delete this one")
	}
	change.Spec.Name = name
	agent, err := a.Fleet.Change(r.Context(), change)
	if err == nil {
		reply(w, http.StatusOK, present(agent, change.Project))
	}
	return err
}

func (a *api) deleteAgent(w http.ResponseWriter, r *http.Request) error {
	if _, _, err := readQuery(r); err != nil {
		return err
	}
	senders, err := a.DB.DeleteAgent(r.Context(), r.PathValue("name"))
	if err != nil {
		return err
	}
	names := []string{}
	for _, sender := range senders {
		names = append(names, sender.Agent)
	}
	slices.Sort(names)
	reply(w, http.StatusOK, Deleted{slices.Compact(names)})
	return nil
}

func readChange(w http.ResponseWriter, r *http.Request) (store.AgentChange, error) {
	project, _, err := readQuery(r)
	if err != nil {
		return store.AgentChange{}, err
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return store.AgentChange{}, &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is larger than %d KiB; shorten it", maxBody>>10)}
	}
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	if err != nil || !json.Valid(body) || body[0] != '{' {
		return store.AgentChange{}, routing.Invalidf("body", `send one JSON object, such as {"daily_cap": 20}`)
	}
	var agent Agent
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&agent); err != nil {
		return store.AgentChange{}, explain(err)
	}
	if agent.Wired != nil && project == (pull.Repo{}) {
		return store.AgentChange{}, routing.Invalidf("wired", "wiring belongs to a project; add ?project=owner/repo")
	}
	return store.AgentChange{
		Spec: agent.Spec, Project: project, Unwire: agent.Wired != nil && !*agent.Wired,
		WiredAsBefore: r.Method == http.MethodPut && agent.Wired == nil && agent.Handoffs == nil,
	}, nil
}

var jsonKinds = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Int: "a whole number", reflect.Bool: "true or false", reflect.Slice: "an array", reflect.Struct: "an object",
}

// explain names the field at which valid JSON is no agent.
func explain(err error) error {
	if name, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		return routing.Invalidf(echo(strings.Trim(name, `"`)), "there is no such field; /api/openapi.yml lists them")
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Type != reflect.TypeFor[json.Number]() {
		return routing.Invalidf(strings.TrimPrefix(wrong.Field, "Spec."), "send %s", jsonKinds[wrong.Type.Kind()])
	}
	// Only a json.Number is left, whose errors may name no field.
	return routing.Invalidf("budget_usd", "send a number")
}
