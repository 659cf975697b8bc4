\ A bakery plans a day: which ovens to fire, how many trays to bake, and how much flour to buy in.
Maximize
 profit: 30 bread + 42 cakes + 25 rolls - 40 big_oven - 25 small_oven - 2 extra_flour
Subject To
 oven_space: 2 bread + 3 cakes + rolls - 14 big_oven - 7 small_oven <= 0
 flour: 4.5 bread + 2.5 cakes + 3.5 rolls - extra_flour <= 20
 hours: bread + 3 cakes + 2 rolls <= 15
Bounds
 bread <= 7
 cakes <= 7
 rolls <= 7
 extra_flour <= 12
General
 bread cakes rolls
Binary
 big_oven small_oven
End
