OPENQASM 3.0;
include "stdgates.inc";
bit[2] outcome;
qubit[2] q;
x q[0];
ry(-0.2235369982676597) q[1];
cx q[1], q[0];
outcome[0] = measure q[0];
outcome[1] = measure q[1];
