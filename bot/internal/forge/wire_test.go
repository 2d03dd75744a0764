package forge_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/qaloop/qaloop/bot/internal/forge"
	"github.com/qaloop/qaloop/bot/internal/pull"
)

// The tests of this file script each reply, and run on synctest's clock, so that waits are exact.

var (
	shop  = pull.Repo{Owner: "acme", Name: "shop"}
	first = pull.Ref{Repo: shop, Number: 1}
	green = pull.Status{State: pull.Success, Description: "QA passed."}
	token = "ghs" + "_" + strings.Repeat("x", 36)
)

const writer = `{"permission":"write","role_name":"write"}`

type answer func(*http.Request) (*http.Response, error)

func (a answer) RoundTrip(req *http.Request) (*http.Response, error) { return a(req) }

// reply answers with headers given as name, value, name, value.
func reply(code int, body string, headers ...string) answer {
	return func(*http.Request) (*http.Response, error) {
		resp := &http.Response{StatusCode: code, ProtoMajor: 1, ProtoMinor: 1, Header: http.Header{}, ContentLength: -1, Body: io.NopCloser(strings.NewReader(body))}
		for pair := range slices.Chunk(headers, 2) {
			resp.Header.Set(pair[0], pair[1])
		}
		return resp, nil
	}
}

func refuse(code int, message string, headers ...string) answer {
	return reply(code, fmt.Sprintf(`{"message":%q}`, message), headers...)
}

func streaming(body io.Reader) answer {
	return func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, ContentLength: -1, Body: io.NopCloser(body)}, nil
	}
}

func broken(err error) answer {
	return func(*http.Request) (*http.Response, error) { return nil, err }
}

func hang(req *http.Request) (*http.Response, error) {
	<-req.Context().Done()
	return nil, req.Context().Err()
}

// scripted returns a client that gets exactly these answers, and the requests that it sends.
func scripted(t *testing.T, o forge.Options, answers ...answer) (*forge.Client, *[]*http.Request) {
	t.Helper()
	var sent []*http.Request
	o.Token = token
	if o.APIURL == "" {
		o.APIURL = "http://127.0.0.1"
	}
	o.Transport = answer(func(req *http.Request) (*http.Response, error) {
		if sent = append(sent, req); len(sent) > len(answers) {
			return nil, errors.New("the script has ended")
		}
		return answers[len(sent)-1](req)
	})
	c, err := forge.New(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if len(sent) != len(answers) || c.Requests() != int64(len(sent)) {
			t.Errorf("sent %d requests and counted %d, want %d", len(sent), c.Requests(), len(answers))
		}
	})
	return c, &sent
}

// GitHub's clock is years from synctest's, so a wait reckoned by the wrong one shows.
var githubsNow = time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)

func usedUp(left time.Duration) []string {
	return []string{
		"Date", githubsNow.Format(http.TimeFormat),
		"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", strconv.FormatInt(githubsNow.Add(left).Unix(), 10),
	}
}

func TestRetries(t *testing.T) {
	const ms = time.Millisecond
	for name, test := range map[string]struct {
		failures []answer
		want     time.Duration
	}{
		"server errors":        {[]answer{reply(500, ""), reply(502, "<html>"), reply(503, "")}, 2600 * ms},
		"a dropped connection": {[]answer{broken(io.EOF)}, 200 * ms},
		"a reply cut short":    {[]answer{streaming(iotest.ErrReader(io.ErrUnexpectedEOF))}, 200 * ms},
		"an empty reply":       {[]answer{reply(200, "")}, 200 * ms},
		"no answer":            {[]answer{hang}, 20200 * ms},
		"429 with a delay":     {[]answer{reply(429, "", "Retry-After", "7")}, 7 * time.Second},
		"429 alone":            {[]answer{reply(429, "")}, time.Minute},
		"a secondary limit":    {[]answer{refuse(403, "You have exceeded a secondary rate limit.")}, time.Minute},
		"the primary limit":    {[]answer{refuse(403, "API rate limit exceeded", usedUp(30*time.Second)...)}, 31 * time.Second},
		"a reset in the past":  {[]answer{reply(429, "", usedUp(-time.Hour)...)}, time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, _ := scripted(t, forge.Options{MaxWait: time.Minute}, append(test.failures, reply(200, writer))...)
				start := time.Now()
				role, err := c.Role(t.Context(), shop, "dev")
				if took := time.Since(start); role != pull.Write || err != nil || took != test.want {
					t.Errorf("Role = %v, %v after %v; want Write after %v", role, err, took, test.want)
				}
			})
		})
	}
}

func TestGraphQLFailuresArriveAs200(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := scripted(t, forge.Options{MaxWait: time.Minute},
			reply(200, `{"errors":[{"type":"RATE_LIMITED","message":"API rate limit exceeded"}]}`, usedUp(9*time.Second)...),
			reply(200, `{"data":null,"errors":[{"message":"Something went wrong while executing your query."}]}`),
			reply(200, `{"data":{"repository":{"file":{"__typename":"Blob","text":"version: 1"}}}}`))
		start := time.Now()
		file, err := c.OrgConfig(t.Context(), "acme")
		if took := time.Since(start); file.Text != "version: 1" || err != nil || took != 10200*time.Millisecond {
			t.Errorf("OrgConfig = %+v, %v after %v", file, err, took)
		}
	})
}

func TestLongRateLimitReturnsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := reply(429, "", "Retry-After", "40")
		c, _ := scripted(t, forge.Options{MaxWait: time.Minute}, limit, limit)
		start := time.Now()
		_, err := c.Role(t.Context(), shop, "dev")
		limited, ok := errors.AsType[*forge.RateLimitError](err)
		if !ok || time.Since(start) != 40*time.Second || limited.Until.Sub(start) != 80*time.Second {
			t.Errorf("error = %v after %v, want a limit that ends at 80s, reported at 40s", err, time.Since(start))
		}
	})
}

func TestOnlyGitHubRefusesARequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := scripted(t, forge.Options{}, reply(200, writer, usedUp(time.Hour)...), reply(200, writer))
		for range 2 {
			if _, err := c.Role(t.Context(), shop, "dev"); err != nil {
				t.Error(err)
			}
		}
	})
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { return len(p), nil }

func TestErrorsNameTheCause(t *testing.T) {
	down := reply(502, "<html>\n</html>")
	for name, test := range map[string]struct {
		answers []answer
		is      error
		says    string
	}{
		"a bad token":      {[]answer{refuse(401, "Bad credentials")}, forge.ErrUnauthorized, "expired"},
		"no token to mint": {[]answer{broken(fmt.Errorf("suspended: %w", forge.ErrUnauthorized))}, forge.ErrUnauthorized, "suspended"},
		"a deleted issue":  {[]answer{refuse(410, "This issue was deleted")}, forge.ErrNotFound, "not found"},
		"an archive":       {[]answer{refuse(403, "Repository was archived so is read-only.")}, nil, "archived"},
		"an outage":        {[]answer{down, down, down, down}, nil, "502: Bad Gateway; try again"},
		"an echoed token":  {[]answer{refuse(400, "bad\nheader "+token+strings.Repeat("!", 9000))}, nil, "bad header ***"},
		"an invalid value": {[]answer{reply(422, `{"message":"Validation Failed","errors":[{"field":"body","code":"invalid"},"too long"]}`)}, nil, "body invalid: too long"},
		"an endless reply": {[]answer{streaming(zeros{})}, nil, "larger than"},
		"another host":     {[]answer{reply(307, "", "Location", "http://127.0.0.1:1/")}, nil, "redirect"},
		"a write to a GET": {[]answer{reply(301, "", "Location", "/repositories/1/issues/2")}, nil, "redirect"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, _ := scripted(t, forge.Options{}, test.answers...)
				err := c.EditIssue(t.Context(), shop, 2, forge.IssueChange{Open: new(true)})
				message := fmt.Sprint(err)
				if test.is != nil && !errors.Is(err, test.is) || !strings.HasPrefix(message, "edit issue acme/shop#2: ") || !strings.Contains(message, test.says) {
					t.Errorf("error = %v, want one that says %q", err, test.says)
				}
				if strings.Contains(message, "\n") || strings.Contains(message, token) || len(message) > 400 {
					t.Errorf("error = %q, want a short line without the token", message)
				}
			})
		})
	}
}

func TestRenamedRepositoryIsFollowed(t *testing.T) {
	c, sent := scripted(t, forge.Options{}, reply(307, "", "Location", "/repositories/1/statuses/abc"), reply(201, "{}"))
	if err := c.SetStatus(t.Context(), shop, "abc", green); err != nil {
		t.Fatal(err)
	}
	if body, _ := io.ReadAll((*sent)[1].Body); !strings.Contains(string(body), `"context":"qaloop"`) {
		t.Errorf("the second request's body is %q", body)
	}
}

func TestStatusWriteDoesNotOutliveTheCall(t *testing.T) {
	for name, test := range map[string]struct {
		failure answer
		want    time.Duration
	}{
		"dropped, so perhaps still at work": {broken(io.EOF), 10 * time.Second},
		"timed out, so over":                {hang, 20200 * time.Millisecond},
		"answered":                          {reply(500, ""), 200 * time.Millisecond},
		"never sent":                        {broken(&net.OpError{Op: "dial", Err: io.EOF}), 200 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, _ := scripted(t, forge.Options{}, test.failure, reply(201, "{}"))
				start := time.Now()
				if err := c.SetStatus(t.Context(), shop, "abc", green); err != nil || time.Since(start) != test.want {
					t.Errorf("SetStatus = %v after %v, want nil after %v", err, time.Since(start), test.want)
				}
			})
		})
	}
}

func TestCancellingEndsAReadButNotAStatusInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := func(req *http.Request) (*http.Response, error) {
			time.Sleep(3 * time.Second)
			if err := req.Context().Err(); err != nil {
				return nil, err
			}
			return reply(201, "{}")(req)
		}
		c, _ := scripted(t, forge.Options{}, hang, slow)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := c.Head(ctx, first); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Head: %v", err)
		}
		ctx, cancel = context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := c.SetStatus(ctx, shop, "abc", green); err != nil {
			t.Errorf("SetStatus: %v", err)
		}
	})
}

func TestCacheAlwaysRevalidates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fresh := func(etag string) []string {
			return []string{"ETag", etag, "Cache-Control", "private, max-age=60", "Vary", "Accept, Authorization", "Date", githubsNow.Format(http.TimeFormat)}
		}
		c, sent := scripted(t, forge.Options{},
			reply(404, "{}", fresh(`"none"`)...),
			reply(200, writer+strings.Repeat(" ", 1<<16), fresh(`"one"`)...), // more than a decoder reads
			reply(304, "", fresh(`"one"`)...),
			reply(200, `{"permission":"read","role_name":"triage"}`, fresh(`"two"`)...))
		for i, want := range []struct {
			role pull.Role
			etag string
		}{{pull.NoAccess, ""}, {pull.Write, ""}, {pull.Write, `"one"`}, {pull.Read, `"one"`}} {
			role, err := c.Role(t.Context(), shop, "dev")
			if etag := (*sent)[len(*sent)-1].Header.Get("If-None-Match"); role != want.role || err != nil || etag != want.etag {
				t.Errorf("read %d = %v, %v, if none match %s; want %+v", i, role, err, etag, want)
			}
		}
	})
}

func TestCacheIsBounded(t *testing.T) {
	large := reply(200, writer+strings.Repeat(" ", 400<<10), "ETag", `"large"`)
	c, sent := scripted(t, forge.Options{}, large, large, large, large, large)
	for _, login := range []pull.Login{"dev", "reviewer", "maintainer", "reviewer", "dev"} {
		if _, err := c.Role(t.Context(), shop, login); err != nil {
			t.Fatal(err)
		}
	}
	if (*sent)[3].Header.Get("If-None-Match") == "" || (*sent)[4].Header.Get("If-None-Match") != "" {
		t.Error("want the second reply kept, and the first forgotten")
	}
}

func TestCreateIsNotResentWhileItsOutcomeIsUnknown(t *testing.T) {
	const made = `[{"number":2,"state":"open","user":{"login":"qaloop[bot]"},"body":"marker","created_at":"2026-03-01T10:00:00Z"}]`
	for name, test := range map[string]struct {
		answers []answer
		want    int
	}{
		"the list lags":       {[]answer{broken(io.EOF), reply(200, "[]"), reply(200, made)}, 2},
		"the list is refused": {[]answer{broken(io.EOF), refuse(422, "Validation Failed")}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, _ := scripted(t, forge.Options{}, test.answers...)
				issue, err := c.CreateIssue(t.Context(), shop, "qaloop[bot]", forge.NewIssue{Title: "QA", Body: "marker", Marker: "marker", Labels: []string{"qa"}})
				if issue.Number != test.want || (err == nil) != (test.want != 0) {
					t.Errorf("CreateIssue = %+v, %v; want number %d", issue, err, test.want)
				}
			})
		})
	}
}

func TestHollowAnswersAreNoSnapshot(t *testing.T) {
	for _, body := range []string{
		`{}`,
		`{"data":{"viewer":{"login":"dev"},"repository":null}}`,
		`{"data":{"viewer":{"login":"dev"},"repository":{"pullRequest":{"headRefOid":"abc","comments":{"nodes":[null]}}}}}`,
		`{"data":{"repository":{"pullRequest":{"headRefOid":"abc"}}},"errors":[{"type":"NOT_FOUND","path":["repository","pullRequest","comments"]}]}`,
	} {
		c, _ := scripted(t, forge.Options{}, reply(200, body))
		s, err := c.Snapshot(t.Context(), first)
		incomplete, ok := errors.AsType[*forge.IncompleteError](err)
		if s != nil || !ok || (incomplete.Head == "abc") != strings.Contains(body, "abc") {
			t.Errorf("%s: Snapshot = %v, %#v; want an IncompleteError with any head that was given", body, s, err)
		}
	}
}

func TestAddresses(t *testing.T) {
	for _, test := range []struct{ api, graph, wantREST, wantGraph string }{
		{"http://127.0.0.1:1", "", "/repos/acme/shop/pulls/1", "/graphql"},
		{"http://127.0.0.1:1/api/v3/", "", "/api/v3/repos/acme/shop/pulls/1", "/api/graphql"},
		{"http://127.0.0.1:1/rest", "http://127.0.0.1:1/query", "/rest/repos/acme/shop/pulls/1", "/query"},
	} {
		c, sent := scripted(t, forge.Options{APIURL: test.api, GraphQLURL: test.graph}, reply(200, `{"head":{"sha":"abc"}}`), reply(200, `{"data":{"repository":{}}}`))
		_, restErr := c.Head(t.Context(), first)
		_, graphErr := c.OrgConfig(t.Context(), "acme")
		if err := errors.Join(restErr, graphErr); err != nil {
			t.Fatal(err)
		}
		for i, want := range []string{test.wantREST, test.wantGraph} {
			if req := (*sent)[i]; req.URL.String() != "http://127.0.0.1:1"+want || req.Header.Get("Authorization") != "Bearer "+token {
				t.Errorf("%+v: asked %s, want %s with the token", test, req.URL, want)
			}
		}
	}
}

func TestBadOptions(t *testing.T) {
	for _, o := range []forge.Options{
		{APIURL: "127.0.0.1:8080"},
		{APIURL: "http://dev:" + token + "@127.0.0.1"},
		{GraphQLURL: "ftp://127.0.0.1"},
		{Token: token + "\n" + token},
	} {
		if _, err := forge.New(o); err == nil || strings.Contains(err.Error(), token) {
			t.Errorf("New(%+v) = %v, want an error without the token", o, err)
		}
	}
}
