__attribute__((objc_root_class))
@interface Counter
- (int)next;
@end

@implementation Counter
- (int)next {
  return 1;
}
@end
