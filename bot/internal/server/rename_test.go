//go:build linux

package server_test

import (
	"net/http"
	"testing"

	"github.com/qaloop/qaloop/bot/internal/githubsim"
	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/server/store/storetest"
)

const inStore = "?project=acme/store"

func TestARenamedRepositoryKeepsItsWiringRunsAndSpend(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, database string) {
		w := newAPIWorld(t, database)
		w.wireShop()
		w.call("PUT "+agents+"/dev"+inShop, `{"wired": true}`, 200)
		w.overspend()
		w.repo.Rename("maintainer", "Store")
		renamed := w.gh.Events()[0]
		w.settle()
		w.call("GET "+agents+"/qa"+inStore, "", 200, `"wired":true`, failToDev)
		w.call("GET "+agents+"/dev"+inStore, "", 200, `"wired":true`)
		w.call("GET "+agents+"/qa"+inShop, "", 200, `"wired":false`)
		w.call("GET /api/runs"+inShop, "", 200, `{"runs":[]}`)
		w.call("GET /api/runs"+inStore+"&state=started", "", 200, `"agent":"dev"`)
		fail(open(w.repo))
		w.settle()
		w.call("GET /api/runs"+inStore+"&state=capped", "", 200, "dev has spent $13.00 of its budget")

		// The event comes again once another repository has the old name.
		w.newRepo("acme/shop")
		w.call("PUT "+agents+"/qa"+inShop, `{"wired": true}`, 200)
		w.app.Deliver(renamed)
		w.settle()
		w.call("GET "+agents+"/qa"+inShop, "", 200, `"wired":true`)
	})
}

func TestWorkFollowsARename(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.embed(w.options())
	waiting, late, merged := w.green(w.repo), w.green(w.repo), w.green(w.repo)
	merged.Merge("maintainer")
	w.settle()
	outage := w.gh.Inject(githubsim.Fault{Match: about(w.repo), Status: http.StatusConflict, Times: githubsim.Always})
	fail(waiting).Delete("reviewer")
	w.deliver()
	w.must(s.Quiet(t.Context()))
	fail(late).Delete("reviewer")
	delayed := w.gh.TakeEvents()
	want := func(pr *githubsim.Pull) {
		t.Helper()
		w.settle()
		w.want(pr, pull.Failure, 1)
		if old, carried := w.rows("pulls WHERE repo = 'shop'"), w.rows("views WHERE search LIKE 'acme/store#%'"); old != 0 || carried != 3 {
			t.Errorf("%d pull requests have the old name, and %d the new", old, carried)
		}
	}

	w.repo.Rename("maintainer", "store")
	want(waiting)
	outage.Remove()
	for _, event := range delayed {
		w.app.Deliver(event)
	}
	want(late)
}
