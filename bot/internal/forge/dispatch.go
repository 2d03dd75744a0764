package forge

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"

	"github.com/qaloop/qaloop/bot/internal/pull"
)

// ErrUnconfirmed says that a dispatch may or may not have started its workflow. GitHub has no way to ask.
var ErrUnconfirmed = errors.New("GitHub did not confirm the start")

// MaxPrompt is the longest [Payload.Prompt] in bytes.
const MaxPrompt = 16_000

// maxEncodedPayload keeps below GitHub's bounds: 64 KB of client_payload, and 65,535 characters of inputs.
const maxEncodedPayload = 64_000

const (
	writeContents = "contents: write"
	writeActions  = "actions: write"
)

// A Payload tells an agent what to work on. It has the ten properties that GitHub allows a client_payload.
type Payload struct {
	PR      int      `json:"pr"`
	Head    pull.SHA `json:"head"`
	Branch  string   `json:"branch"`
	Attempt int      `json:"attempt"`
	Depth   int      `json:"depth"`
	RunID   string   `json:"run_id"`
	Agent   string   `json:"agent"`
	From    string   `json:"from"`
	Verdict string   `json:"verdict"`
	Prompt  string   `json:"prompt"`
}

// inputs are fewer than a payload's properties, since a workflow must declare each one.
type inputs struct {
	PR      string   `json:"pr"`
	Head    pull.SHA `json:"head"`
	Attempt string   `json:"attempt"`
	Depth   string   `json:"depth"`
	RunID   string   `json:"run_id"`
	Prompt  string   `json:"prompt"`
}

// Dispatch sends a repository_dispatch event, at most once: see [ErrUnconfirmed].
func (c *Client) Dispatch(ctx context.Context, repo pull.Repo, eventType string, payload Payload) error {
	err := c.dispatch(ctx, repo, "dispatches", payload, struct {
		EventType string  `json:"event_type"`
		Payload   Payload `json:"client_payload"`
	}{eventType, payload})
	return failed(err, writeContents, "send the event %s to %s", eventType, repo)
}

// DispatchWorkflow starts the workflow in file, as it is on the branch ref, at most once: see [ErrUnconfirmed].
func (c *Client) DispatchWorkflow(ctx context.Context, repo pull.Repo, file, ref string, payload Payload) error {
	err := c.dispatch(ctx, repo, "actions/workflows/"+url.PathEscape(file)+"/dispatches", payload, struct {
		Ref    string `json:"ref"`
		Inputs inputs `json:"inputs"`
	}{ref, inputs{
		PR: strconv.Itoa(payload.PR), Head: payload.Head, Attempt: strconv.Itoa(payload.Attempt),
		Depth: strconv.Itoa(payload.Depth), RunID: payload.RunID, Prompt: payload.Prompt,
	}})
	if r, ok := errors.AsType[*refusal](err); ok {
		switch {
		case r.code == http.StatusNotFound:
			err = fmt.Errorf("there is no such workflow; add .github/workflows/%s to the default branch, or correct the agent's start", file)
		case r.says("unexpected input"):
			err = fmt.Errorf("%s; declare the inputs pr, head, attempt, depth, run_id and prompt under its workflow_dispatch", r.message)
		case r.says("required input"):
			err = fmt.Errorf("%s; give that input a default, since qaloop sends only pr, head, attempt, depth, run_id and prompt", r.message)
		case r.says("disabled"):
			err = errors.New("the workflow is disabled; enable it on the repository's Actions tab")
		case r.says("workflow_dispatch"):
			err = errors.New("the workflow cannot be dispatched; add workflow_dispatch to its triggers")
		}
	}
	return failed(err, writeActions, "start the workflow %s in %s", file, repo)
}

// dispatch posts body, which carries payload, to a path of the repository.
func (c *Client) dispatch(ctx context.Context, repo pull.Repo, path string, payload Payload, body any) error {
	if len(payload.Prompt) > MaxPrompt {
		return fmt.Errorf("the prompt is longer than %d bytes; shorten it", MaxPrompt)
	}
	request, err := c.rest.NewRequest(http.MethodPost, fmt.Sprintf("repos/%s/%s/%s", repo.Owner, repo.Name, path), body)
	if err != nil {
		return err
	}
	if request.ContentLength > maxEncodedPayload {
		return errors.New("the prompt is more than GitHub takes once it is encoded; remove its control characters")
	}
	for tries := 1; ; tries++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		_, err := c.rest.Do((&call{once: true}).in(ctx), request, nil)
		if wrapper, ok := errors.AsType[*url.Error](err); ok {
			err = wrapper.Err
		}
		down, unknown := errors.AsType[*outage](err)
		switch op, ok := errors.AsType[*net.OpError](err); {
		case ok && op.Op == "dial": // Nothing was sent.
			if tries == maxTries || c.wire.sleep(ctx, backoff(tries)) != nil {
				return err
			}
		case unknown:
			return fmt.Errorf("%w: %w", ErrUnconfirmed, down.cause)
		case err != nil && errors.Is(err, ctx.Err()):
			return fmt.Errorf("%w: %w", ErrUnconfirmed, err)
		default:
			return err
		}
	}
}
