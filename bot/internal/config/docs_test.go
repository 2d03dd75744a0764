package config

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDocs(t *testing.T) {
	data, err := os.ReadFile("../../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	page := string(data)
	examples := regexp.MustCompile("(?ms)^```yaml\n(.*?)^```$").FindAllStringSubmatch(page, -1)
	if len(examples) == 0 {
		t.Fatal("the page has no examples")
	}
	if diff := cmp.Diff(Default(), mustParse(t, examples[0][1])); diff != "" {
		t.Errorf("the first example should show the defaults (-want +got):\n%s", diff)
	}
	for _, example := range examples[1:] {
		mustParse(t, example[1])
	}

	var mentioned func(prefix string, keys []key)
	mentioned = func(prefix string, keys []key) {
		for _, k := range keys {
			if k.read != nil && !strings.Contains(page, "`"+prefix+k.name+"`") {
				t.Errorf("the page does not describe %s%s", prefix, k.name)
			}
			mentioned(prefix+k.name+".", k.keys)
		}
	}
	mentioned("", new(Config).keys())
}
