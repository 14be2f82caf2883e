package repoolprom_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/collectors"
	"go.yaml.in/yaml/v2"
)

func decode[T any](t *testing.T, file string, unmarshal func([]byte, any) error) (value T) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err == nil {
		err = unmarshal(text, &value)
	}
	if err != nil {
		t.Fatalf("%s: %v", file, err)
	}
	return value
}

type rule struct {
	Alert string `yaml:"alert,omitempty"`
	Expr  string `yaml:"expr"`
}

type ruleGroup struct {
	Name  string `yaml:"name"`
	Rules []rule `yaml:"rules"`
}

type ruleFile struct {
	Groups []ruleGroup `yaml:"groups"`
}

func alerts(t *testing.T) (rules []rule) {
	for _, group := range decode[ruleFile](t, "alerts.yml", yaml.Unmarshal).Groups {
		rules = append(rules, group.Rules...)
	}
	return rules
}

// dashboardQueries returns the PromQL of each panel and variable, as Grafana
// would send it.
func dashboardQueries(t *testing.T) (queries []string) {
	type panel struct {
		Title, Type string
		Targets     []struct{ Expr string }
		Panels      []panel // of a collapsed row
	}
	dashboard := decode[struct {
		Panels     []panel
		Templating struct {
			List []struct{ Name, Type, Query string }
		}
	}](t, "dashboard.json", json.Unmarshal)

	values := []string{"$__rate_interval", "1m"}
	for _, v := range dashboard.Templating.List {
		values = append(values, "$"+v.Name, ".*")
		if v.Type == "query" {
			queries = append(queries, strings.TrimSuffix(strings.TrimPrefix(v.Query, "label_values("), ", "+v.Name+")"))
		}
	}
	for panels := dashboard.Panels; len(panels) > 0; panels = append(panels[1:], panels[0].Panels...) {
		if panels[0].Type != "row" && len(panels[0].Targets) == 0 {
			t.Errorf("the panel %q has no query", panels[0].Title)
		}
		for _, target := range panels[0].Targets {
			queries = append(queries, target.Expr)
		}
	}
	for i, query := range queries {
		queries[i] = strings.NewReplacer(values...).Replace(query)
		if strings.Contains(queries[i], "$") {
			t.Errorf("the dashboard lacks a variable of %s", query)
		}
	}
	return queries
}

func TestQueriesNameOnlyMetricsThatExist(t *testing.T) {
	registerEachKind(t, newName())
	registry := newRegistry()
	registry.MustRegister(collectors.NewGoCollector())
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	// Any word that is neither PromQL nor a label has to be a metric.
	known := strings.Fields("and or by sum max rate increase __name__ job instance pool")
	for _, family := range families {
		known = append(known, family.GetName())
		if family.GetMetric()[0].GetSummary() != nil {
			known = append(known, family.GetName()+"_count")
		}
	}

	queries := dashboardQueries(t)
	panels := len(queries)
	for _, alert := range alerts(t) {
		queries = append(queries, alert.Expr)
	}
	if panels == 0 || panels == len(queries) {
		t.Fatalf("found %d queries in the dashboard and %d in the alerts", panels, len(queries)-panels)
	}
	word, rated := regexp.MustCompile(`\b[A-Za-z_][\w:]*`), regexp.MustCompile(`(?:rate|increase)\((\w+)`)
	for _, query := range queries {
		for _, name := range word.FindAllString(query, -1) {
			if !slices.Contains(known, name) {
				t.Errorf("there is no metric %s, in %s", name, query)
			}
		}
		for _, match := range rated.FindAllStringSubmatch(query, -1) {
			if !strings.HasSuffix(match[1], "_total") && !strings.HasSuffix(match[1], "_count") {
				t.Errorf("%s is not a counter, in %s", match[1], query)
			}
		}
	}
}

func promtool(t *testing.T, args ...string) {
	t.Helper()
	path, err := exec.LookPath("promtool")
	if err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal("CI is set, and there is no promtool on PATH")
		}
		t.Skip("this test needs promtool, which comes with Prometheus, on PATH")
	}
	if out, err := exec.Command(path, args...).CombinedOutput(); err != nil {
		t.Errorf("promtool %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}

func TestAlertsFireOnlyInTrouble(t *testing.T) {
	const cases = "testdata/alerts_test.yml"
	text, err := os.ReadFile(cases)
	if err != nil {
		t.Fatal(err)
	}
	for _, alert := range alerts(t) {
		if !strings.Contains(string(text), "alertname: "+alert.Alert) {
			t.Errorf("%s has no case for %s", cases, alert.Alert)
		}
	}
	promtool(t, "test", "rules", cases)
}

func TestDashboardQueriesParse(t *testing.T) {
	group := ruleGroup{Name: "dashboard"}
	for i, query := range dashboardQueries(t) {
		group.Rules = append(group.Rules, rule{fmt.Sprint("Query", i), query})
	}
	file := filepath.Join(t.TempDir(), "rules.yml")
	text, err := yaml.Marshal(ruleFile{[]ruleGroup{group}})
	if err == nil {
		err = os.WriteFile(file, text, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	promtool(t, "check", "rules", file)
}
