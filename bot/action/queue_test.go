package action

import "testing"

func TestAGroupSetsTheOutputs(t *testing.T) {
	w := newWorld(t)
	ahead, pr := w.open(), w.open()
	verdict(ahead, "FAIL")
	verdict(pr, "PASS")
	ahead.Enqueue("maintainer")
	group := pr.Enqueue("maintainer")
	event := w.last("merge_group")

	w.wantText(w.run(0, event, variables{"INPUT_MODE": "find"}).outputs["prs"], "[]")
	if status := w.repo.Status(group, "qaloop"); status.State != "" {
		t.Errorf("find wrote %+v", status)
	}
	got := w.run(0, event, nil)
	w.wantText(got.outputs["state"], "failure")
	w.wantText(got.outputs["json"], group)
	w.wantText(got.log, "merge group "+group[:7]+" of acme/shop: failure: #1: ")
}

func TestFindAfterAWorkflowListsOnlyWhatIsOutOfDate(t *testing.T) {
	w := newWorld(t)
	pr := w.open()
	ended, find := relayed(pr.Head()), variables{"INPUT_MODE": "find"}
	w.wantText(w.run(0, ended, find).outputs["prs"], "[1]")
	w.run(0, ended, nil)
	w.wantText(w.run(0, ended, find).outputs["prs"], "[]")
	verdict(pr, "PASS")
	w.wantText(w.run(0, ended, find).outputs["prs"], "[1]")
}

func TestActAnswersAMergeGroup(t *testing.T) {
	a := newActRunner(t, readmeWorkflow(t))
	pr := a.open()
	verdict(pr, "PASS")
	group := pr.Enqueue("maintainer")
	a.deliver(a.last("merge_group"), "queue")
	a.wantText(a.repo.Status(group, "qaloop").State, "success")
}
