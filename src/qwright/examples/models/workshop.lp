\ A furniture workshop plans a week: how many benches and stools to make, and which machines to hire.
Maximize
 profit: 9 benches + 4 stools - 6 lathe - 5 steamer + [ 4 lathe * steamer ] / 2
Subject To
 timber: 1.5 benches + 0.5 stools <= 7
 benches_need_the_steamer: benches - 4 steamer <= 0
 stools_need_the_lathe: stools - 7 lathe <= 0
Bounds
 0 <= benches <= 4
 0 <= stools <= 7
General
 benches stools
Binary
 lathe steamer
End
