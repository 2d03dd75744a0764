package githubsim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
)

const (
	workflowFolder = ".github/workflows/"

	maxEventType     = 100
	maxPayloadFields = 10
	maxInputs        = 25
	maxDispatchSize  = 65535
)

// A Dispatch is a repository_dispatch or a workflow_dispatch that GitHub accepted.
type Dispatch struct {
	By string
	At time.Time
	// EventType and Payload, which is JSON, belong to a repository_dispatch.
	EventType string
	Payload   json.RawMessage
	// Workflow, which is a file's name, Ref and Inputs belong to a workflow_dispatch.
	Workflow, Ref string
	Inputs        map[string]string
}

// Dispatches returns the dispatches from oldest to newest.
func (r *Repo) Dispatches() []Dispatch {
	defer r.g.lock()()
	return slices.Clone(r.dispatches)
}

func unprocessable(format string, args ...any) *reply {
	return refuse(http.StatusUnprocessableEntity, fmt.Sprintf(format, args...))
}

func (c *call) dispatch(d Dispatch, event, action string, payload object) *reply {
	d.By, d.At = c.Login, c.g.now()
	c.repo.dispatches = append(c.repo.dispatches, d)
	c.repo.emit(c.token.user, event, action, 0, func() object { return payload })
	return noContent()
}

func dispatchToRepo(c *call) *reply {
	var in struct {
		EventType string          `json:"event_type"`
		Payload   json.RawMessage `json:"client_payload"`
	}
	var fields map[string]json.RawMessage
	switch refusal := c.decode(&in); {
	case !c.token.ranks(c.repo, RoleWrite):
		return notFound()
	case refusal != nil:
		return refusal
	case in.EventType == "" || utf8.RuneCountInString(in.EventType) > maxEventType:
		return unprocessable("Invalid request.\n\nevent_type must have 1 to %d characters.", maxEventType)
	case in.Payload != nil && json.Unmarshal(in.Payload, &fields) != nil:
		return unprocessable("Invalid request.\n\nclient_payload is not an object.")
	case len(fields) > maxPayloadFields:
		return unprocessable("Invalid request.\n\nNo more than %d properties are allowed; %d were supplied.", maxPayloadFields, len(fields))
	case len(in.Payload) > maxDispatchSize:
		return unprocessable("client_payload is too large.")
	}
	return c.dispatch(Dispatch{EventType: in.EventType, Payload: in.Payload}, "repository_dispatch", in.EventType,
		object{"branch": c.repo.options.DefaultBranch, "client_payload": fields})
}

type workflowInput struct {
	Required bool `json:"required"`
	Default  any  `json:"default"`
}

// dispatchInputs returns the inputs that a workflow declares, and whether it can be dispatched at all.
func dispatchInputs(workflow string) (inputs map[string]workflowInput, dispatchable bool) {
	const trigger = "workflow_dispatch"
	var loose struct {
		On any `yaml:"on"`
	}
	if yaml.Unmarshal([]byte(workflow), &loose) != nil {
		return nil, false
	}
	switch on := loose.On.(type) {
	case string:
		return nil, on == trigger
	case []any:
		return nil, slices.Contains(on, any(trigger))
	case map[string]any:
		var settings struct {
			Inputs map[string]workflowInput `json:"inputs"`
		}
		declared, found := on[trigger]
		err := json.Unmarshal(encode(declared), &settings)
		return settings.Inputs, found && err == nil
	}
	return nil, false
}

func dispatchWorkflow(c *call) *reply {
	var in struct {
		Ref    string                     `json:"ref"`
		Inputs map[string]json.RawMessage `json:"inputs"`
	}
	path := workflowFolder + c.params["workflow"]
	switch refusal := c.decode(&in); {
	case !c.token.ranks(c.repo, RoleWrite):
		return needsRights()
	case c.repo.tip().tree[path] == "":
		return notFound()
	case refusal != nil:
		return refusal
	case c.repo.ref(in.Ref) == nil:
		return unprocessable("No ref found for: %s", in.Ref)
	case len(in.Inputs) > maxInputs:
		return unprocessable("Invalid request.\n\nNo more than %d properties are allowed; %d were supplied.", maxInputs, len(in.Inputs))
	case utf8.RuneCount(encode(in.Inputs)) > maxDispatchSize:
		return unprocessable("inputs are too large.")
	}
	branch := c.repo.ref(in.Ref)
	declared, dispatchable := dispatchInputs(branch.tip.tree[path])
	if !dispatchable {
		return unprocessable("Workflow does not have 'workflow_dispatch' trigger")
	}
	inputs, refusal := fillInputs(in.Inputs, declared)
	if refusal != nil {
		return refusal
	}
	return c.dispatch(Dispatch{Workflow: c.params["workflow"], Ref: branch.name, Inputs: inputs}, "workflow_dispatch", "",
		object{"workflow": path, "ref": "refs/heads/" + branch.name, "inputs": maps.Clone(inputs)})
}

// fillInputs checks inputs against those declared, and adds the defaults.
func fillInputs(sent map[string]json.RawMessage, declared map[string]workflowInput) (map[string]string, *reply) {
	inputs := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		var text string
		if _, known := declared[name]; !known {
			return nil, unprocessable("Unexpected inputs provided: [%q]", name)
		}
		if json.Unmarshal(sent[name], &text) != nil {
			if bytes.ContainsAny(sent[name], "[{") {
				return nil, unprocessable("Invalid value for input '%s'", name)
			}
			text = string(sent[name])
		}
		inputs[name] = text
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if fallback := declared[name].Default; fallback != nil {
			inputs[name] = cmp.Or(inputs[name], fmt.Sprint(fallback))
		}
		if declared[name].Required && inputs[name] == "" {
			return nil, unprocessable("Required input '%s' not provided", name)
		}
	}
	return inputs, nil
}
