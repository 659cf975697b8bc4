*SENSE:Maximize
NAME          my_p
ROWS
 N  OBJ
 L  cap_a
 G  _C1
 L  _C2
 L  _C3
COLUMNS
    c         OBJ        1.000000000000e+00
    f         _C1        1.000000000000e+00
    f         OBJ       -1.000000000000e+00
    MARK      'MARKER'                 'INTORG'
    n         cap_a      1.000000000000e+00
    n         _C1       -1.000000000000e+00
    n         OBJ        1.000000000000e+00
    MARK      'MARKER'                 'INTEND'
    neg       OBJ        1.000000000000e+00
    MARK      'MARKER'                 'INTORG'
    u         _C2        2.000000000000e+00
    u         OBJ        2.000000000000e+00
    MARK      'MARKER'                 'INTEND'
    MARK      'MARKER'                 'INTORG'
    x_(0,_'a')  cap_a      1.000000000000e+00
    x_(0,_'a')  OBJ        3.000000000000e+00
    MARK      'MARKER'                 'INTEND'
    MARK      'MARKER'                 'INTORG'
    x_(1,_'b_c')  cap_a      1.000000000000e+00
    x_(1,_'b_c')  OBJ        3.000000000000e+00
    MARK      'MARKER'                 'INTEND'
    y         _C2        1.000000000000e+00
    y         OBJ        1.000000000000e+00
RHS
    RHS       cap_a      5.000000000000e+00
    RHS       _C1       -4.500000000000e+00
    RHS       _C2        1.100000000000e+01
    RHS       _C3        1.000000000000e+00
BOUNDS
 FX BND       c          2.500000000000e+00
 FR BND       f       
 LO BND       n         -3.000000000000e+00
 UP BND       n          7.000000000000e+00
 MI BND       neg     
 UP BND       neg       -2.000000000000e+00
 LO BND       u          0.000000000000e+00
 BV BND       x_(0,_'a')
 BV BND       x_(1,_'b_c')
 UP BND       y          9.000000000000e+00
ENDATA
