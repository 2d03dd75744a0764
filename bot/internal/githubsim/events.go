package githubsim

import (
	"fmt"
	"slices"
)

// An Event is a webhook that GitHub would send, or the event that would start a workflow.
type Event struct {
	// Name is X-GitHub-Event, such as "issue_comment". Action is empty for an event that has none.
	Name, Action string
	// Delivery is X-GitHub-Delivery.
	Delivery string
	// Repo is "owner/name", and Number the issue or pull request, where the event has one.
	Repo   string
	Number int
	Sender string
	// ByActions means that a GITHUB_TOKEN caused it.
	ByActions bool

	repoID       int64
	installation *Installation
	payload      object
}

// Payload returns the JSON, which shows the world as it was when the event happened.
func (e Event) Payload() []byte { return encode(e.payload) }

// StartsWorkflows reports whether Actions heeds the event. Of a GITHUB_TOKEN's it heeds only dispatches,
// and the workflow runs that follow from them.
func (e Event) StartsWorkflows() bool {
	return !e.ByActions || slices.Contains([]string{"repository_dispatch", "workflow_dispatch", "workflow_run"}, e.Name)
}

func (e Event) String() string {
	if e.Action == "" {
		return e.Name
	}
	return e.Name + "." + e.Action
}

// TakeEvents empties the queue of events and returns them in order. Nothing is sent anywhere by itself:
// deliver, drop, repeat or reorder them at will.
func (g *GitHub) TakeEvents() []Event {
	defer g.lock()()
	events := g.events
	g.events = nil
	return events
}

// Events returns the queue of events without emptying it.
func (g *GitHub) Events() []Event {
	defer g.lock()()
	return slices.Clone(g.events)
}

// Mute stops events from being made, until it is called with false. That makes a large world cheap to build.
func (g *GitHub) Mute(muted bool) {
	defer g.lock()()
	g.muted = muted
}

func (r *Repo) emit(by *user, name, action string, number int, payload func() object) {
	if r.g.muted {
		return
	}
	event := Event{Name: name, Action: action, Repo: r.FullName(), Number: number, repoID: r.id, installation: r.installation()}
	common := object{"repository": r.json()}
	if i := event.installation; i != nil {
		common["installation"] = object{"id": i.id, "node_id": nodeID("Installation", i.id)}
	}
	r.g.emit(by, event, common.with(payload()))
}

func (g *GitHub) emit(by *user, event Event, payload object) {
	payload["sender"] = g.userJSON(by)
	if event.Action != "" {
		payload["action"] = event.Action
	}
	event.Sender, event.ByActions, event.payload = by.login, by.login == ActionsBot, payload
	event.Delivery = fmt.Sprintf("00000000-0000-4000-8000-%012d", g.nextID())
	g.events = append(g.events, event)
}
