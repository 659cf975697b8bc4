\* Source Pyomo model name=unknown *\

max 
o:
+9 ONE_VAR_CONSTANT
+3 x(0_a)
+3 x(0_b_c)
+3 x(1_a)
+3 x(1_b_c)
+1 n
-1 f
+2 u
+1 y(0)
+1 y(1)
+ [
+6 x(0_a) * n
-2 n ^ 2
] / 2

s.t.

r_l_r_:
+1 x(0_a)
+1 x(0_b_c)
+1 x(1_a)
+1 x(1_b_c)
+1 n
>= 1

r_u_r_:
+1 x(0_a)
+1 x(0_b_c)
+1 x(1_a)
+1 x(1_b_c)
+1 n
<= 5

c_u_s_:
+1 n
-1 f
<= 4.5

c_u_t_:
+2 u
+1 y(0)
<= 11

c_u_q_:
+1 u
+ [
+2 x(0_a) * x(1_a)
+1 n ^ 2
]
<= 4

bounds
   1 <= ONE_VAR_CONSTANT <= 1
   0 <= x(0_a) <= 1
   0 <= x(0_b_c) <= 1
   0 <= x(1_a) <= 1
   0 <= x(1_b_c) <= 1
   -3 <= n <= 7
   -inf <= f <= +inf
   0 <= u <= +inf
   0 <= y(0) <= 9
   0 <= y(1) <= 9
general
  n
  u
binary
  x(0_a)
  x(0_b_c)
  x(1_a)
  x(1_b_c)
end
