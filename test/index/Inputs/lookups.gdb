set confirm off
maintenance print objfiles
print sizeof(shop::Shelf::Slot)
file
file after
print shop::stock
file
file after
break shop::Shelf::load
delete
file
file after
break shop::twice<int>
delete
file
file after
break tally
delete
file
file after
info line *main
