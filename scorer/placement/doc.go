// Package placement decides where replicas go and which go first: it scores
// nodes by the risk that forecast use exceeds them, and learns how classes of
// node differ. The scheduler plugin, the scaler and the placement benchmark all
// decide through it.
package placement
