package event_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qaloop/qaloop/bot/internal/event"
	"github.com/qaloop/qaloop/bot/internal/pull"
)

func TestGroups(t *testing.T) {
	group := func(head string) object {
		return object{"merge_group": object{"head_sha": head, "head_ref": "refs/heads/queue/pr-9", "base_ref": "refs/heads/release/1"}}
	}
	e := deliver("merge_group", "checks_requested", "dev", group("ABCDEF1")).decode(t)
	if diff := cmp.Diff(&pull.Group{Repo: e.Repo, Head: "abcdef1", Branch: "queue/pr-9", Base: "release/1"}, e.Group); diff != "" || len(e.Wakes) > 0 {
		t.Errorf("wakes %v, group:\n%s", e.Wakes, diff)
	}
	if e := deliver("merge_group", "destroyed", "dev", group("abcdef1")).decode(t); e.Group != nil {
		t.Errorf("a destroyed group asks for a status: %v", e.Group)
	}
	if _, err := event.Decode("merge_group", deliver("merge_group", "checks_requested", "dev", group("../main")).bytes(t)); err == nil {
		t.Error("a group with no commit was accepted")
	}
}

func TestChecks(t *testing.T) {
	run, unit := object{"name": "unit", "head_sha": "abcdef1"}, &event.Check{Name: "unit", Commit: "abcdef1"}
	for _, test := range []struct {
		delivery delivery
		want     *event.Check
	}{
		{deliver("check_run", "created", "dev", object{"check_run": run}), unit},
		{deliver("check_run", "completed", "dev", object{"check_run": run}), unit},
		{deliver("check_run", "requested_action", "dev", object{"check_run": run}), nil},
		{deliver("workflow_run", "completed", "dev", object{"workflow_run": run}), unit},
		{deliver("status", "", "dev", object{"context": "unit", "sha": "abcdef1"}), unit},
		{deliver("status", "", "dev", object{"context": "unit"}), nil},
	} {
		if e := test.delivery.decode(t); !cmp.Equal(e.Check, test.want) || len(e.Wakes) > 0 {
			t.Errorf("%v gave the check %v and the wakes %v", test.delivery, e.Check, e.Wakes)
		}
	}
}
