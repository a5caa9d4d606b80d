Graph. The arrow keys move between its nodes.: 流程图。可用方向键在节点间移动。
Pending: 待执行
Zoom out: 缩小
Zoom in: 放大
Fit: 适应窗口
'%(count)s more are not shown.': 另有 %(count)s 项未显示。
'%(count)s more characters are not shown.': 另有 %(count)s 个字符未显示。
See all: 查看全部
Plain text: 纯文本
'%(count)s tokens': '%(count)s token'
Pages: 分页
Page %(page)s of %(pages)s: 第 %(page)s 页，共 %(pages)s 页
First: 首页
Previous: 上一页
Next: 下一页
Last: 末页
Run %(id)s: 运行 %(id)s
Workflow: 工作流
Compare: 对比
Rerun: 重跑
Cancel the run: 取消运行
Status: 状态
Started: 开始时间
Started by: 发起方
Duration: 耗时
Model calls: 模型调用
Tokens in + out: token（输入 + 输出）
Cost: 费用
Rerun of: 重跑自
Its reruns: 后续重跑
Timeline: 时间线
The whole run: 整个运行
Outputs: 输出
Output: 输出
Inputs: 输入
Input: 输入
No outputs yet: 尚无输出
They appear when the run ends. Pick a node to see what it has done so far.: 运行结束后会显示在这里。选择一个节点可查看它目前的进展。
This run has no outputs: 这次运行没有输出
Pick a node to see its inputs, prompt and result.: 选择一个节点，查看它的输入、提示词和结果。
Changed parameters: 修改过的参数
'%(num)s question waits for a person': 有 %(num)s 个问题等待人工处理
Go to the approvals: 前往审批
This run failed. What finished is kept.: 运行失败，已完成的部分均已保留。
This run was interrupted. What finished is kept.: 运行被中断，已完成的部分均已保留。
This run was cancelled. What finished is kept.: 运行已取消，已完成的部分均已保留。
A person said no. To ask anew, rerun from that node.: 审批被拒绝。如需重新提请审批，请从该节点重跑。
Some work failed, and the run went on.: 部分工作失败，但运行没有因此停止。
These may or may not have happened. Check the other side, so that nothing is done twice.: 以下操作不确定是否已生效。请到对方系统核实，以免重复执行。
'It happened: go on': 已生效：继续
'It did not: do it again': 未生效：重新执行
Most model calls: 模型调用上限
Most tokens: token 上限
Highest cost: 费用上限
Resume: 继续运行
It goes on with the workflow and templates that it recorded. After an edit, rerun it instead.: 将沿用当时记录的工作流和模板。如果做过修改，请改用重跑。
An admin can resume or rerun it.: 管理员可以继续运行或重跑。
Rerun from here: 从这里重跑
Why: 原因
Executed in run: 实际执行于
Paid for: 消耗
Template: 模板
Traceback: 调用栈
'%(total)s item': '%(total)s 个条目'
Inside it: 内部节点
Finished: 已完成
All: 全部
This node has recorded nothing in this run.: 该节点在这次运行中没有任何记录。
Discarded: 已作废
Model call %(number)s: 第 %(number)s 次模型调用
Prompt: 提示词
'%(num)s earlier message was sent again.': 另有 %(num)s 条之前的消息一并再次发送。
The whole request: 完整请求
Reasoning: 推理过程
Reply: 回复
Step %(number)s: 第 %(number)s 步
Rerun after this step: 从这一步之后重跑
It gave its answer.: 已给出最终回答。
'%(tool)s is frozen: %(why)s': '%(tool)s 已被冻结：%(why)s'
What it did: 执行过程
Rerun %(node)s after step %(step)s: 从 %(node)s 的第 %(step)s 步之后重跑
Rerun from %(node)s: 从 %(node)s 重跑
Rerun %(workflow)s: 重跑 %(workflow)s
'Last time: %(value)s': 上次：%(value)s
This makes a new run with today’s workflow and templates. What need not be executed again is reused, and costs nothing.: 将用当前的工作流和模板创建一次新的运行。无需再次执行的部分会直接复用，不产生费用。
Parameters: 参数
Parameter: 参数
None are given.: 无。
Other parameters: 其他参数
What to execute: 执行范围
This node and what follows it: 该节点及其下游
This node alone: 仅该节点
Whatever has changed or did not succeed. To execute a node anyway, pick it on the run’s page.: 有改动或未成功的部分。如需强制执行某个节点，请在运行页面中选择它。
Take nothing from the cache: 不使用缓存
Drop the earlier change to %(name)s: 撤销之前对 %(name)s 的修改
Plan: 执行计划
'Changed:': 已修改：
'%(count)s of %(total)s items': '%(total)s 个条目中的 %(count)s 个'
Nothing has changed, so nothing would be executed.: 没有任何改动，因此不会执行任何节点。
Start the rerun: 开始重跑
Compare two runs: 对比两次运行
Pick a run: 选择一次运行
Changed lines: 改动的行
First cause: 最初原因
Not in run %(id)s: 运行 %(id)s 中没有
Setting: 设置
Before: 之前
After: 之后
Nothing came before this run: 这次运行之前没有其他运行
Pick another run above, or rerun this one and compare the two.: 请在上方选择另一次运行，或重跑后再对比。
No node differs.: 所有节点均无差异。
'The same in both:': 两次运行中相同：
First say, for each uncertain node, whether it has acted.: 请先为每个结果不明的节点选择其操作是否已生效。
A budget must be a number.: 预算必须是数字。
unchanged: 没有变化
not part of this rerun: 不在本次重跑范围内
chosen for this rerun: 本次重跑指定的节点
it has no earlier result: 没有之前的结果
it failed last time: 上次失败
a part of it failed last time: 上次有部分失败
a part of it is rerun: 其中一部分被重跑
its inputs changed: 输入有变化
'%(name)s was changed for this rerun': 本次重跑修改了 %(name)s
the change to %(name)s was dropped: 对 %(name)s 的修改已撤销
follows %(name)s: 位于 %(name)s 的下游
follows %(name)s, but is left out: 位于 %(name)s 的下游，但不在执行范围内
if %(name)s gives another result: 取决于 %(name)s 的结果是否变化
same as in run %(name)s: 与运行 %(name)s 中相同
'%(name)s failed': '%(name)s 失败'
'%(name)s was skipped': '%(name)s 被跳过'
template %(name)s changed: 模板 %(name)s 有改动
input %(name)s changed: 输入 %(name)s 有改动
'%(name)s changed': '%(name)s 有改动'
'%(count)s failed': '%(count)s 个失败'
'An earlier change holds: %(name)s': 之前的修改仍然有效：%(name)s
the model answered the same prompt differently: 提示词相同，但模型给出了不同的回答
Result: 结果
There are too many nodes to draw.: 节点太多，无法绘制。
Schedule: 定时
File change: 文件变化
Webhook: Webhook
At line %(number)s: 第 %(number)s 行
"%(name)s changed, and so did the input %(cause)s": "%(name)s 有改动，输入 %(cause)s 也不同"
it is only in run %(name)s: 仅存在于运行 %(name)s
the files that it reads changed: 它读取的文件有改动
