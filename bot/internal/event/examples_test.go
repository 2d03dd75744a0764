package event_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/qaloop/qaloop/bot/internal/event"
	"github.com/qaloop/qaloop/bot/internal/testenv"
)

func TestGitHubsExamples(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(testenv.Octokit(t), "webhooks-examples", "api.github.com", "index.json"))
	if err != nil {
		t.Fatal(err)
	}
	var kinds []struct {
		Name     string
		Examples []json.RawMessage
	}
	if err := json.Unmarshal(data, &kinds); err != nil {
		t.Fatal(err)
	}
	var decoded, pushes int
	for _, kind := range kinds {
		for i, example := range kind.Examples {
			e, err := event.Decode(kind.Name, example)
			if err != nil {
				t.Errorf("%s, example %d: %v", kind.Name, i, err)
				continue
			}
			decoded++
			checkSound(t, e)
			if !slices.Contains([]string{"pull_request", "pull_request_review"}, kind.Name) {
				continue
			}
			if len(e.Wakes) != 1 || len(e.Wakes[0].Head) != 40 || e.Sender == "" {
				t.Fatalf("%s, example %d: %+v, want a sender, and one wake with a head", kind.Name, i, e)
			}
			pushes += len(e.Wakes[0].Observations.Pushes)
		}
	}
	if pushes == 0 {
		t.Error("no example was read as a push")
	}
	t.Logf("decoded %d examples", decoded)
}
