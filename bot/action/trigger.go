package action

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/qaloop/qaloop/bot/internal/event"
	"github.com/qaloop/qaloop/bot/internal/pull"
)

// A trigger is the event that started the workflow.
type trigger struct {
	event.Event
	name    string
	payload []byte
}

// maxPayload is a little above the most that GitHub sends.
const maxPayload = 26 << 20

var repositoryForm = regexp.MustCompile(`^([\w.-]+)/([\w.-]+)$`)

func readTrigger(r runner) (trigger, error) {
	t := trigger{name: r.getenv("GITHUB_EVENT_NAME")}
	path := r.getenv("GITHUB_EVENT_PATH")
	if t.name == "" || path == "" {
		return t, errors.New("GITHUB_EVENT_NAME or GITHUB_EVENT_PATH is not set; run this as a step of a workflow")
	}
	var err error
	if t.payload, err = readPayload(path); err == nil {
		t.Event, err = event.Decode(t.name, t.payload)
	}
	if err != nil {
		return t, fmt.Errorf("read the event file that GITHUB_EVENT_PATH names: %w", err)
	}
	repo := repositoryForm.FindStringSubmatch(cmp.Or(r.getenv("GITHUB_REPOSITORY"), t.Repo.String()))
	if repo == nil {
		return t, errors.New("GITHUB_REPOSITORY is not OWNER/NAME; run this as a step of a workflow")
	}
	t.Repo = pull.Repo{Owner: repo[1], Name: repo[2]}
	return t, nil
}

func readPayload(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	payload, err := io.ReadAll(io.LimitReader(file, maxPayload+1))
	if len(payload) > maxPayload {
		return nil, fmt.Errorf("it is over %d MiB, which no event from GitHub is", maxPayload>>20)
	}
	return payload, err
}

// wake returns the wake for a pull request, with the event's observations if they are about it.
func (t trigger) wake(number int) pull.Wake {
	for _, wake := range t.Wakes {
		if wake.Ref.Number == number {
			return wake
		}
	}
	return pull.Wake{Ref: pull.Ref{Repo: t.Repo, Number: number}}
}

func (t trigger) sweeps() bool {
	return t.name == "schedule" || t.name == "workflow_dispatch" || t.ConfigChanged
}

// fromFork reports whether the run is one for which GitHub withholds write access.
func (t trigger) fromFork() bool { return t.Fork && t.name != "pull_request_target" }

func (t trigger) fromDependabot() bool {
	return t.Sender.Is("dependabot[bot]") && strings.HasPrefix(t.name, "pull_request")
}

var commitForm = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// relayedHead returns the commit of the run that a workflow_run event is about. GitHub fills that in. The
// run may be a fork's, so nothing else about it is believed.
func (t trigger) relayedHead() (pull.SHA, error) {
	var payload struct {
		Run struct {
			Head string `json:"head_sha"`
		} `json:"workflow_run"`
	}
	if json.Unmarshal(t.payload, &payload) != nil || !commitForm.MatchString(payload.Run.Head) {
		return "", errors.New("the event file is not that of a workflow_run event: it names no head_sha")
	}
	return pull.SHA(payload.Run.Head), nil
}
