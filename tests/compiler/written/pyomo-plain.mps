* Source:     Pyomo MPS Writer
* Format:     Free MPS
*
NAME unknown
OBJSENSE
 MAX
ROWS
 N  o
 G  r_l_r_
 L  r_u_r_
 L  c_u_s_
 L  c_u_t_
 E  c_e_ONE_VAR_CONSTANT
COLUMNS
     x(0_a) o 3
     x(0_a) r_l_r_ 1
     x(0_a) r_u_r_ 1
     x(0_b_c) o 3
     x(0_b_c) r_l_r_ 1
     x(0_b_c) r_u_r_ 1
     x(1_a) o 3
     x(1_a) r_l_r_ 1
     x(1_a) r_u_r_ 1
     x(1_b_c) o 3
     x(1_b_c) r_l_r_ 1
     x(1_b_c) r_u_r_ 1
     n o 1
     n r_l_r_ 1
     n r_u_r_ 1
     n c_u_s_ 1
     f o -1
     f c_u_s_ -1
     y(0) o 1
     y(0) c_u_t_ 1
     y(1) o 1
     u o 2
     u c_u_t_ 2
     ONE_VAR_CONSTANT o 9
     ONE_VAR_CONSTANT c_e_ONE_VAR_CONSTANT 1
RHS
     RHS r_l_r_ 1
     RHS r_u_r_ 5
     RHS c_u_s_ 4.5
     RHS c_u_t_ 11
     RHS c_e_ONE_VAR_CONSTANT 1
BOUNDS
 BV BOUND x(0_a)
 BV BOUND x(0_b_c)
 BV BOUND x(1_a)
 BV BOUND x(1_b_c)
 LI BOUND n -3
 UI BOUND n 7
 FR BOUND f
 LO BOUND y(0) 0
 UP BOUND y(0) 9
 LO BOUND y(1) 0
 UP BOUND y(1) 9
 LI BOUND u 0
 UI BOUND u 10E20
ENDATA
