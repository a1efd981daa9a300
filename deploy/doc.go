// Package deploy has no code. Its tests hold the image, the manifests and the alert rules in this
// folder to the server. They need etcd, kube-apiserver, kube-controller-manager and kubectl on
// PATH, which `make tools` installs.
package deploy
