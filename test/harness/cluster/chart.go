package cluster

import "github.com/foresail-dev/foresail/test/harness"

// OwnNamespace is where tests install Foresail.
const OwnNamespace = "foresail"

// CreateNamespace creates a namespace, unless it is there.
func (c *Cluster) CreateNamespace(t harness.T, name string) {
	t.Helper()
	c.Apply(t, "default", "{apiVersion: v1, kind: Namespace, metadata: {name: "+name+"}}")
}

// ApplyChart applies some of the chart's templates, with default values, in OwnNamespace. edit may be nil.
func (c *Cluster) ApplyChart(t harness.T, edit func(manifests string) string, templates ...string) {
	t.Helper()
	args := []string{"template", "foresail", harness.Path("deploy"), "--namespace", OwnNamespace}
	for _, name := range templates {
		args = append(args, "--show-only", "templates/"+name)
	}
	manifests := harness.Run(t, harness.Tool(t, "helm"), args...)
	if edit != nil {
		manifests = edit(manifests)
	}
	c.CreateNamespace(t, OwnNamespace)
	c.Apply(t, "default", manifests)
}
