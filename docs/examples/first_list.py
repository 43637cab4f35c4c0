import nearcell

points = [[0, 0, 0], [1, 1, 0], [9, 0, 0], [5, 5, 5]]
found = nearcell.within(points, 2.8, cell=[10, 10, 10])
print(found[0])  # [1 2]: point 2 is across the cell's face
print(nearcell.nearest(points, 1, cell=[10, 10, 10]).distances[0])  # [1.]
